// The loops of `warpath bench` against bvh::trace, its rays against their definitions, and its report.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/error.h>

#include "bvh/math/policy.h"
#include "host/render/default_tuning.h"
#include "host/tune/bench/rays.h"
#include "host/tune/bench/traversal_benchmark.h"
#include "megakernel/schedule/bench/packet.h"
#include "megakernel/schedule/bench/per_ray.h"
#include "test/render/emulator.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Hits = std::vector<HitRecord>;
using Counting = TraceTraits<ExactMath, bvh::Node2, true, true>;

constexpr RayKind all_kinds[] = {RayKind::camera, RayKind::ambient_occlusion, RayKind::diffuse, RayKind::shadow};

struct Workbench {
  Workbench(const Shot& shot, CameraJobs jobs)
      : scene(compile_scene(shot.scene, shot.lighting)),
        tree(build_tree(scene, TreeLayout::bvh2, TreeBuilder::sbvh)),
        maker(scene, tree, shot.settings, jobs) {}

  Hits expected(RayKind kind) const {
    const TraceLaunch launch{.tree = tree.view(), .any_hit = takes_any_hit(kind)};
    Hits hits;
    for (const RayRecord& record : maker.make(kind)) {
      hits.push_back(launch.record_of(bvh::trace<ExactMath, bvh::Node2>(launch.tree, record.ray, launch.any_hit)));
    }
    return hits;
  }

  // Checks the hits of `loop`, which is given a warp and the launch.
  template <typename Loop>
  TraceCounters emulated(RayKind kind, const WarpTuning& tuning, int warps, const Loop& loop) const {
    const std::vector<RayRecord> rays = maker.make(kind);
    Hits hits(rays.size(), {.distance = -1});
    TraceCounters counters{};
    const auto count = static_cast<std::uint32_t>(rays.size());
    const TraceLaunch launch{tree.view(), rays.data(), hits.data(), &counters, count, takes_any_hit(kind), tuning};
    emulate({.warps = warps, .seed = count}, [&](EmulatedWarp& warp) { loop(warp, launch); });
    CHECK((hits == expected(kind)));
    return counters;
  }

  CompiledScene scene;
  bvh::Tree tree;
  RayMaker maker;
};

Shot floor_shot() {
  Shot shot = furnace();
  shot.add(level_square(50, 0), lambert(0.5F));
  shot.look({0, 10, 0}, {0, 0, 0}, 1);
  return shot;
}

double mean_height(const std::vector<RayRecord>& rays) {
  double sum = 0;
  for (const RayRecord& record : rays) sum += record.ray.direction.y;
  return sum / static_cast<double>(rays.size());
}

}  // namespace

TEST_CASE("Every form of traversal finds the hits of a lone ray, with 32 lanes") {
  const Workbench work(GENERATE(true, false) ? general_shot() : matte_shot(), {33 * 19});
  const int warps = 20;  // the last is not full
  const auto plain = trace_plain<Counting, EmulatedWarp>;
  const auto packet = trace_packet<Counting, EmulatedWarp>;
  const auto persistent = trace_persistent<Counting, EmulatedWarp>;
  for (const RayKind kind : all_kinds) {
    const TraceCounters alone = work.emulated(kind, grid_tuning, warps, plain);
    const TraceCounters together = work.emulated(kind, {}, warps, packet);
    CHECK(together.nodes > alone.nodes);
    CHECK(together.triangles > alone.triangles);
    work.emulated(kind, wave_tuning, 3, persistent);
  }
  work.emulated(RayKind::diffuse, {.batch = 5, .refill = 32}, 1, persistent);
  work.emulated(RayKind::diffuse, classic_tuning, 2 * warps, persistent);
}

TEST_CASE("A warp's stack holds more entries than the warp has lanes") {
  constexpr bvh::Reference capacity = 84;
  int wrong = 0;
  emulate({}, [&](EmulatedWarp& warp) {
    WarpStack<EmulatedWarp, capacity> stack;
    for (bvh::Reference entry = 0; entry < capacity; ++entry) stack.push(warp, entry);
    for (bvh::Reference entry = capacity; entry-- > 0;) wrong += stack.pop(warp) != entry ? 1 : 0;
    wrong += stack.pop(warp) != bvh::no_reference ? 1 : 0;
  });
  CHECK(wrong == 0);
}

DEVICE_TEST_CASE("The benchmark reports the hits of a lone ray, for every layout and form") {
  const Shot shot = GENERATE(true, false) ? general_shot() : matte_shot();
  const Workbench alone(shot, {3 * 33 * 19});
  DeviceChoice choice = device;
  choice.exact = GENERATE(true, false);
  const BenchReport report = bench(shot.scene, shot.lighting, shot.settings, choice, {.samples = 3, .repeats = 3});
  CHECK_NOTHROW(require_same_hits(report));
  REQUIRE(report.kinds.size() == 4);
  for (const BenchRays& rays : report.kinds) {
    const Hits expected = alone.expected(rays.kind);
    CHECK(rays.count == 3 * 33 * 19);
    CHECK(rays.hits == Approx(std::ranges::count(expected, 1U, &HitRecord::found)).margin(3));
    CHECK(rays.results.size() == 2 * names_of(TreeLayout{}).size() + (report.device == "cpu" ? 0 : 1));
    for (const BenchResult& result : rays.results) {
      if (choice.exact) CHECK(result.checksum == checksum_of(expected));
      CHECK((result.nodes_per_ray >= 1 && result.triangles_per_ray > 0 && result.mrays_per_s > 0));
    }
  }
}

DEVICE_TEST_CASE("The benchmark counts a lone triangle once a ray, and leaves out the rays that a scene cannot give") {
  Shot shot = furnace();
  const auto run = [&] {
    return bench(shot.scene, shot.lighting, shot.settings, device, {.samples = 1, .repeats = 3});
  };
  CHECK(run().kinds.size() == 1);

  Primitive triangle = square(50);
  triangle.triangles.pop_back();
  shot.add(triangle, lambert(0.5F), {moved({-10, 10, 0})});
  shot.scene.lights = {{.intensity = {1, 1, 1}, .position = {0, 0, -3}}};
  const BenchReport report = run();
  REQUIRE(report.kinds.size() == 3);
  CHECK_THAT(report.notes.back(), Catch::Matchers::ContainsSubstring("no shadow rays"));
  CHECK(report.kinds[0].hits == 64);
  CHECK(report.kinds[2].hits == 0);
  for (const BenchResult& result : report.kinds[0].results) CHECK(result.triangles_per_ray == 1);
}

TEST_CASE("Benchmark rays leave the first hits as the manual says") {
  Shot shot = floor_shot();
  const Workbench open(shot, {64 * 64});
  CHECK(mean_height(open.maker.make(RayKind::diffuse)) == Approx(2.0 / 3).margin(0.005));
  CHECK(mean_height(open.maker.make(RayKind::ambient_occlusion)) == Approx(2.0 / 3).margin(0.005));
  CHECK(mean_height(open.maker.make(RayKind::shadow)) == Approx(0.5).margin(0.005));
  CHECK(open.maker.make(RayKind::ambient_occlusion)[0].ray.limit == Approx(1).margin(1e-3));
  CHECK((open.expected(RayKind::diffuse) == Hits(64 * 64)));

  shot.scene.lights = {{.intensity = {1, 1, 1}, .position = {1, 2, 3}}};
  const Ray ray = Workbench(shot, {64}).maker.make(RayKind::shadow).back().ray;
  CHECK(max_component(abs(madd(ray.direction, ray.limit, ray.origin) - Vec3{1, 2, 3})) < 1e-4F);
}

TEST_CASE("A frame with more pixels than the benchmark wants rays gives tiles from all over it") {
  Shot shot = floor_shot();
  shot.settings.width = shot.settings.height = 300;
  const std::vector<RayRecord> rays = Workbench(shot, CameraJobs::about(4000, 300 * 300)).maker.make(RayKind::camera);
  CHECK(rays.size() == Approx(4000).epsilon(0.05));
  CHECK(rays.back().ray.direction.z == Approx(-rays.front().ray.direction.z).epsilon(0.1));
  CHECK(CameraJobs::about(8000000, 1280 * 720).count == 9 * 1280 * 720);
}

TEST_CASE("The benchmark's speed is the median, and a hit that differs fails it") {
  BenchResult result{.checksum = checksum_of(Hits(5))};
  summarize({2, 1.9, 50, 2.2, 1}, 6000000, result);
  CHECK(result.mrays_per_s == Approx(3));
  CHECK(result.noise == Approx(0.1));

  Hits others(5);
  others.back().triangle = 1;
  const BenchResult rival{.layout = TreeLayout::bvh4, .checksum = checksum_of(others)};
  try {
    require_same_hits({.kinds = {{.kind = RayKind::shadow, .results = {result, result, rival}}}});
    FAIL("the difference passed");
  } catch (const Error& error) {
    CHECK(error.kind() == Error::Kind::system);
    CHECK_THAT(error.what(), Catch::Matchers::Matches("bvh2 plain .* and bvh4 plain .* shadow rays.*"));
  }
}

}  // namespace warpath::test
