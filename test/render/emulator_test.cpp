// Every scheduler's 32-lane loops, in each of the GPU's kinds of kernel, against the CPU backend's single lane.
#include "test/render/emulator.h"

#include <numeric>

#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "host/backend/cpu_kernels.h"
#include "host/backend/resident_scene.h"
#include "host/render/default_tuning.h"
#include "host/render/guiding/pilot.h"
#include "host/render/launcher.h"
#include "megakernel/launch/entries.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

Emulation current;

// Each block of a launch on the CPU becomes a block of emulated warps.
struct EmulatedEntries {
  template <typename Program, Role role>
  static const void* entry() {
    const CpuEntry run = [](SerialWarp block, const Launch& launch) {
      current.block = block.position();
      current.shared_memory = block.shared_memory();
      ++current.seed;
      emulate(current, [&](EmulatedWarp& warp) {
        CountingWarp<EmulatedWarp> counting{warp};
        Program::run(counting, launch);
        counting.add_to(launch.counters->tallies);
      });
    };
    return reinterpret_cast<const void*>(run);
  }
};

template <Features features, typename Node, bool shared_stack = false>
class EmulatedRender {
 public:
  explicit EmulatedRender(const Shot& shot, std::uint64_t samples)
      : serial_(shot.render(cpu(), {.samples = samples, .keep_sums = true})),
        scene_(compile_scene(shot.scene, shot.lighting)),
        resident_(*device_, scene_),
        film_(*device_, {&shot.settings, 1}, scene_) {
    REQUIRE((scene_.features & ~features) == 0);
    const TreeLayout layout = Node::width == 8 ? TreeLayout::bvh8 : TreeLayout::bvh4;
    resident_.set_tree(std::make_shared<bvh::Tree>(build_tree(scene_, layout, TreeBuilder::sbvh)), layout,
                       TreeBuilder::sbvh);
    if (!serial_.guided_from) return;
    film_.set_guide(
        std::make_shared<LearnedGuide>(learn_guide(resident_, film_.render_view(), {&shot.settings, 1}, samples)));
  }

  // Renders it all, checks the sums and the rays against the single lane's, and returns the slices.
  std::vector<SliceResult> check(Scheduler scheduler, WarpTuning tuning, const Emulation& emulation,
                                 std::optional<double> seconds = {}) {
    current = emulation;
    if (tuning.paths_per_lane == 1) tuning.paths_per_lane = 2 * emulation.warps + 1;
    const auto shared_bytes = static_cast<int>(pool_bytes(tuning.paths_per_lane, 32));
    const Entries entries =
        entries_of<KernelTraits<features, ExactMath, Node, shared_stack>, EmulatedEntries>(scheduler);
    const auto call = [&](const void* address) {
      return KernelCall{.address = address, .block = 32 * emulation.warps, .shared_bytes = shared_bytes};
    };
    const ChosenKernel kernel{scheduler,
                              features,
                              call(entries.main),
                              call(entries.advance),
                              call(entries.begin),
                              call(entries.sort),
                              call(entries.shade),
                              {},
                              tuning.paths_per_lane};
    const Launcher launcher(*device_, {kernel, tuning, {.paths = static_cast<int>(paths)}});
    const Image& expected = serial_.image;
    const JobBlock block{.pixels = expected.width * expected.height};
    film_.clear();
    std::vector<SliceResult> slices;
    std::uint64_t rays = 0;
    for (std::uint64_t done = 0; done < serial_.samples; done += slices.back().jobs) {
      rays += slices.emplace_back(launcher.trace(resident_.view(), film_, block, {done, serial_.samples}, seconds))
                  .counters.rays;
    }
    CHECK(rays == serial_.rays);
    CHECK((film_.develop(0, {.provenance = expected.provenance}, true).sums->words == expected.sums->words));
    return slices;
  }

  std::uint32_t paths = 300;

 private:
  Rendering serial_;
  std::unique_ptr<Device> device_ = open_cpu(1);
  CompiledScene scene_;
  ResidentScene resident_;
  DeviceFilm film_;
};

using MatteRender = EmulatedRender<feature::matte, bvh::Node4>;

constexpr std::array schedulers{Scheduler::persistent, Scheduler::grid, Scheduler::wavefront, Scheduler::cooperative,
                                Scheduler::exchange};

template <typename Render>
void check_schedulers(Render& render) {
  const std::array<WarpTuning, 6> tunings{
      matte_tuning,
      rich_tuning,
      classic_tuning,
      WarpTuning{.batch = 5, .lanes = 16, .refill = 32, .shade = 32, .leaf = 32, .triangle = 32},
      WarpTuning{.batch = 100, .refill = 20, .shade = 3, .leaf = 10, .if_if = true},
      WarpTuning{.lanes = 3, .refill = 1, .leaf = 32, .if_if = true}};
  for (const Scheduler scheduler : schedulers) {
    for (std::uint64_t i = 0; i < tunings.size(); ++i) {
      CAPTURE(scheduler, i);
      render.paths = i == 0 ? 2000 : 300;
      render.check(scheduler, tunings[i], {.warps = 3, .seed = 1000 * i});
    }
  }
}

// Each seed gives the exchange scheduler its own thresholds, pool and order of lanes.
template <typename Render>
void check_seeded_orders(Shot shot, std::uint32_t first, std::uint32_t count) {
  std::tie(shot.settings.width, shot.settings.height) = std::pair(11U, 7U);
  shot.settings.max_bounces = 2;
  Render render(shot, 1);
  for (std::uint32_t seed = first; seed < first + count; ++seed) {
    CAPTURE(seed);
    const auto pick = [&](std::uint32_t choice, std::uint32_t among) { return hash(16 * seed + choice) % among; };
    const auto threshold = [&](std::uint32_t choice) { return static_cast<int>(1 + pick(choice, 32)); };
    const std::uint32_t warps = 2 + pick(0, 4);
    const WarpTuning tuning{.batch = std::array{32U, 32U, 5U, 50U}[pick(9, 4)],
                            .refill = threshold(1),
                            .shade = threshold(2),
                            .leaf = threshold(10),
                            .triangle = threshold(11),
                            .paths_per_lane = 2 + pick(3, 3) * pick(4, 32),
                            .shading_warps = pick(5, warps),
                            .barrier_size = 1U << pick(6, 2),
                            .min_rays = threshold(7),
                            .max_pauses = 1 << pick(8, 6)};
    render.check(Scheduler::exchange, tuning,
                 {.warps = static_cast<int>(warps), .seed = seed, .uneven = seed % 2 == 1});
  }
}

}  // namespace

TEST_CASE("Emulated warps give the serial bits in the matte kernel, under every scheduler") {
  MatteRender render(matte_shot(), 2);
  check_schedulers(render);
}

TEST_CASE("Emulated warps give the serial bits in the standard kernel, under every scheduler") {
  EmulatedRender<feature::standard, bvh::Node4> render(standard_shot(), 2);
  check_schedulers(render);
}

TEST_CASE("Emulated warps give the serial bits in the general kernel on eight-wide nodes, under every scheduler") {
  EmulatedRender<feature::everything, bvh::Node8> render(general_shot(), 2);
  check_schedulers(render);
}

TEST_CASE("Emulated warps give the serial bits with the rare features, under every scheduler") {
  const Shot shot = soft_layered_shot();
  constexpr Features rare =
      (feature::general & ~feature::two_level & ~(feature::clipping | feature::distortion)) | feature::doubled_faces;
  CHECK((compile_scene(shot.scene, shot.lighting).features & rare) == rare);
  EmulatedRender<feature::everything, bvh::Node8> render(shot, 2);
  check_schedulers(render);
}

TEST_CASE("Emulated warps give the serial bits in media, under every scheduler") {
  EmulatedRender<feature::everything, bvh::Node8> render(smoky_shot(), 2);
  check_schedulers(render);
}

TEST_CASE("Emulated warps give the serial bits of a shadow catcher and transparent glass, under every scheduler") {
  EmulatedRender<feature::everything, bvh::Node8> render(product_shot(), 2);
  check_schedulers(render);
}

TEST_CASE("Batches whose camera rays all miss give the serial bits of the sky, of a sphere light and of fog") {
  Shot shot = GENERATE(general_shot, product_shot, smoky_shot)();
  shot.look({0.5, 2, 6}, {0, 7, 0}, 100);
  shot.scene.lights.push_back({.kind = Light::Kind::sphere, .position = {0, 9, -2}, .radius = 3});
  EmulatedRender<feature::everything, bvh::Node8> render(shot, 2);
  for (const std::uint32_t batch : {5U, 32U, 100U})
    render.check(Scheduler::exchange, {.batch = batch}, {.warps = 3, .seed = batch});
}

TEST_CASE("Emulated warps give the serial bits with a guide, under every scheduler") {
  Shot shot = general_shot();
  shot.settings.width = shot.settings.height = 6;
  shot.settings.sampling.guiding = Guiding::on;
  EmulatedRender<feature::everything, bvh::Node8> render(shot, 24);
  check_schedulers(render);
}

TEST_CASE("Emulated warps give the serial bits of sized lights in a kernel that has no other use for MIS") {
  EmulatedRender<feature::matte | feature::sized_lights, bvh::Node4> render(soft_matte_shot(), 2);
  for (const Scheduler scheduler : schedulers) render.check(scheduler, matte_tuning, {.warps = 3});
}

TEST_CASE("Emulated warps give the serial bits of culled and doubled faces in the lean kernels") {
  MatteRender sided(sided_shot(), 2);
  check_schedulers(sided);
  EmulatedRender<feature::opaque, bvh::Node4, true> doubled(doubled_shot(), 2);
  check_schedulers(doubled);
}

TEST_CASE("Emulated warps give the serial bits in the opaque kernel with a shared stack, under every scheduler") {
  EmulatedRender<feature::opaque, bvh::Node4, true> render(opaque_shot(), 2);
  check_schedulers(render);
}

TEST_CASE("The exchange scheduler ends with the serial bits under thousands of seeded orders") {
  check_seeded_orders<EmulatedRender<feature::standard, bvh::Node4>>(standard_shot(), GENERATE(0U, 1000U), 1000);
}

TEST_CASE("The exchange scheduler ends with the serial bits of instances on a shared stack, under seeded orders") {
  check_seeded_orders<EmulatedRender<feature::general, bvh::Node4, true>>(general_shot(), 2000, 1000);
}

TEST_CASE("Under the exchange scheduler a warp fetches whole batches") {
  const std::uint32_t batch = GENERATE(7U, 32U, 100U);
  MatteRender render(matte_shot(), 4);
  const std::vector<SliceResult> slices = render.check(Scheduler::exchange, {.batch = batch}, {.warps = 3}, 0);
  REQUIRE(slices.size() > 2);
  for (const SliceResult& slice : std::span(slices).first(slices.size() - 1)) CHECK(slice.jobs % batch == 0);
}

TEST_CASE("Emulated warps end, with each job done once, when they outnumber the batches") {
  Shot shot = matte_shot();
  std::tie(shot.settings.width, shot.settings.height) =
      GENERATE(std::pair(1U, 1U), std::pair(31U, 1U), std::pair(33U, 7U));
  MatteRender render(shot, 1);
  const Emulation emulation{.warps = GENERATE(1, 12), .seed = GENERATE(100U, 200U)};
  for (const Scheduler scheduler : schedulers) CHECK(render.check(scheduler, matte_tuning, emulation).size() == 1);
}

TEST_CASE("Past its deadline a launch takes no more jobs, so long paths cannot stretch it") {
  Shot shot;
  shot.add(cube(), lambert(1));
  shot.scene.lights = {{.position = {0, 0.5F, 0}}};
  shot.look({0, 0, 0}, {0, 0, -1}, 90);
  shot.settings.max_bounces = 10000;
  MatteRender render(shot, 5);
  render.paths = 64;
  for (const Scheduler scheduler : schedulers) {
    CAPTURE(scheduler);
    // Each warp fetches its first batch in any case, unless another has closed the exchange scheduler's pool.
    const std::uint64_t jobs = render.check(scheduler, matte_tuning, {.warps = 2}, 0).front().jobs;
    CHECK(jobs <= (scheduler == Scheduler::grid ? 256 : 64));
    CHECK(jobs >= (scheduler == Scheduler::grid ? 256 : scheduler == Scheduler::exchange ? 32 : 64));
  }
}

TEST_CASE("The counting build sees the same work under every scheduler, on fuller warps with refilling") {
  MatteRender render(matte_shot(), 4);
  const auto tally = [&](Scheduler scheduler, const WarpTuning& tuning, Work work) {
    return render.check(scheduler, tuning, {.warps = 2}).front().counters.tallies[static_cast<int>(work)];
  };
  const auto lanes_a_step = [&](const WarpTuning& tuning) {
    const Tally nodes = tally(Scheduler::persistent, tuning, Work::node);
    return static_cast<double>(nodes.lanes) / static_cast<double>(nodes.steps);
  };
  CHECK(lanes_a_step({.lanes = 1}) == 1);
  CHECK(lanes_a_step({.lanes = 16}) < 16);
  CHECK(lanes_a_step(matte_tuning) > 1.3 * lanes_a_step(classic_tuning));
  const std::uint64_t shaded = tally(Scheduler::persistent, matte_tuning, Work::shade).lanes;
  CHECK(shaded > 4 * 33 * 19);
  for (const Scheduler scheduler : schedulers) CHECK(tally(scheduler, rich_tuning, Work::shade).lanes == shaded);
}

TEST_CASE("Sorting leaves each run of a wave a permutation of itself, with every material together") {
  const Shot shot = standard_shot();
  const CompiledScene scene = compile_scene(shot.scene, shot.lighting);
  const bvh::Tree tree = build_tree(scene, TreeLayout::bvh4, TreeBuilder::sah);
  constexpr std::uint32_t live = 1500;
  std::vector<PathRow> rows(live * Wave::bytes_per_path / sizeof(PathRow) + 1);
  Counters counters{.wave = {.live = live}};
  Launch launch{.render = {.scene = scene.host_view()}, .storage = {rows.data(), live}, .counters = &counters};
  launch.render.scene.tree = tree.view();
  std::vector<int> materials;
  for (std::uint32_t i = 0; i < live; ++i) {
    const Ray down{{8 * unit_float(hash(i)) - 4, 5, 14 * unit_float(hash(~i)) - 7}, {0, -1, 0}, infinity};
    const bvh::Hit hit = bvh::trace<ExactMath, bvh::Node4>(tree.view(), down, false);
    Wave{launch.storage}.store_result(i, {hit});
    materials.push_back(
        hit.found() ? static_cast<int>(
                          scene.geometry.triangles[tree.view().leaf<bvh::TriangleRecord>(hit.triangle).id()].material)
                    : -1);
  }
  using Sort = SortWave<KernelTraits<feature::standard, ExactMath, bvh::Node4>>;
  emulate({.warps = 3}, [&](EmulatedWarp& warp) { Sort::run(warp, launch); });

  std::vector<std::uint32_t> expected(live);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {},
                           [&](std::uint32_t i) { return std::pair(i / Sort::run_length, materials[i]); });
  CHECK(std::set(materials.begin(), materials.end()).size() > 4);
  CHECK(std::ranges::equal(expected, std::span(Wave{launch.storage}.order(), live)));
}

TEST_CASE("The emulator answers votes, and catches the kernels that would hang a GPU") {
  emulate({.warps = 2}, [](EmulatedWarp& warp) {
    CHECK(warp.ballot(warp.lane() % 4 == 1) == 0x22222222U);
    CHECK(warp.shuffle(warp.lane() + 7, 0) == 7);
    CHECK(warp.shuffle(warp.lane(), 31 - warp.lane()) + warp.lane() == 31);
  });
  const auto diverges = [](EmulatedWarp& warp) { warp.lane() < 5 ? warp.ballot(true) : warp.ballot(false); };
  CHECK_THROWS_WITH(emulate({}, diverges), ContainsSubstring("lane 5 at"));
  const auto leaves_early = [](EmulatedWarp& warp) {
    if (warp.lane() != 9) warp.ballot(true);
  };
  CHECK_THROWS_WITH(emulate({}, leaves_early), ContainsSubstring("lane 9 at the end"));
  const auto deserts = [](EmulatedWarp& warp) {
    if (warp.position().index > 0) warp.sync_grid();
  };
  CHECK_THROWS_WITH(emulate({.warps = 3}, deserts), ContainsSubstring("others wait"));
  const auto spins = [](EmulatedWarp& warp) {
    while (warp.ballot(true) != 0) {
    }
  };
  CHECK_THROWS_WITH(emulate({.max_votes = 100}, spins), ContainsSubstring("no end"));
}

}  // namespace warpath::test
