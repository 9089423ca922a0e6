// The persistent scheduler's 32-lane loop, in each of the GPU's kernels, against the CPU backend's single lane.
#include "test/render/emulator.h"

#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "host/compile/compiled_scene.h"
#include "host/compile/filter_table.h"
#include "host/render/frame_setup.h"
#include "megakernel/schedule/persistent.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

template <Features features, typename Node>
class EmulatedRender {
 public:
  explicit EmulatedRender(const Shot& shot)
      : height_(shot.settings.height),
        scene_(compile_scene(shot.scene, shot.lighting)),
        tree_(build_tree(scene_, Node::width == 2 ? TreeLayout::bvh2 : TreeLayout::bvh4, TreeBuilder::sbvh)),
        filter_(filter_table(shot.settings.filter)),
        view_(render_view_of(shot.settings)),
        words_(4 * view_.film.plane_size()) {
    REQUIRE((scene_.features & ~features) == 0);
    view_.scene = scene_.host_view();
    view_.scene.tree = tree_.view();
    view_.camera.filter = filter_.empty() ? nullptr : filter_.data();
    view_.film.words = words_.data();
    view_.counters = &counters_;
  }

  // Returns how many jobs were done.
  std::uint32_t launch(std::uint32_t first, std::uint32_t count, const WarpTuning& tuning, const Emulation& emulation,
                       std::uint32_t deadline = Launch::no_deadline) {
    counters_.next_job = 0;
    const Launch launch{view_, JobSlice::of(first, count, view_.width, height_), tuning, deadline};
    emulate(emulation,
            [&](EmulatedWarp& warp) { run_persistent<KernelTraits<features, ExactMath, Node>>(warp, launch); });
    return min(counters_.next_job, count);
  }

  bool matches(const Rendering& rendering) const {
    return words_ == rendering.image.sums->words && counters_.rays == rendering.rays;
  }

 private:
  std::uint32_t height_;
  CompiledScene scene_;
  bvh::Tree tree_;
  std::vector<float> filter_;
  RenderView view_;
  std::vector<std::uint64_t> words_;
  Counters counters_{};
};

template <Features features, typename Node>
void check_kernel(const Shot& shot) {
  const Rendering serial = shot.render(cpu(), {.samples = 2, .keep_sums = true});
  const std::vector<WarpTuning> tunings{
      matte_tuning,
      rich_tuning,
      classic_tuning,
      {.batch = 5, .lanes = 16, .refill = 32, .shade = 32, .leaf = 32, .triangle = 32},
      {.batch = 100, .refill = 20, .shade = 3, .leaf = 10, .if_if = true},
      {.lanes = 3, .refill = 1, .leaf = 32, .if_if = true}};
  for (std::uint64_t i = 0; i < tunings.size(); ++i) {
    CAPTURE(i);
    EmulatedRender<features, Node> render(shot);
    render.launch(0, static_cast<std::uint32_t>(serial.samples), tunings[i], {.warps = 3, .seed = i});
    CHECK(render.matches(serial));
  }
}

}  // namespace

TEST_CASE("Emulated warps give the serial bits in the matte kernel") {
  check_kernel<feature::matte, bvh::Node4>(matte_shot());
}
TEST_CASE("Emulated warps give the serial bits in the standard kernel") {
  check_kernel<feature::standard, bvh::Node4>(standard_shot());
}
TEST_CASE("Emulated warps give the serial bits in the general kernel") {
  check_kernel<feature::general, bvh::Node2>(general_shot());
}

TEST_CASE("Emulated warps end, with each job done once, when they outnumber the batches") {
  Shot shot = matte_shot();
  std::tie(shot.settings.width, shot.settings.height) =
      GENERATE(std::pair(1U, 1U), std::pair(31U, 1U), std::pair(33U, 7U));
  const Rendering serial = shot.render(cpu(), {.samples = 1, .keep_sums = true});
  EmulatedRender<feature::matte, bvh::Node4> render(shot);
  render.launch(0, static_cast<std::uint32_t>(serial.samples), matte_tuning,
                {.warps = GENERATE(1, 12), .seed = GENERATE(range(0U, 4U))});
  CHECK(render.matches(serial));
}

TEST_CASE("Past its deadline a warp takes no further batch, so long paths cannot stretch a launch") {
  Shot shot;
  shot.add(cube(), lambert(1));
  shot.scene.lights = {{.position = {0, 0.5F, 0}}};
  shot.look({0, 0, 0}, {0, 0, -1}, 90);
  shot.settings.max_bounces = 10000;
  EmulatedRender<feature::matte, bvh::Node4> render(shot);
  for (std::uint32_t done = 0; done < 256; done += 64)
    REQUIRE(render.launch(done, 256 - done, matte_tuning, {.warps = 2}, 0) == 64);
  CHECK(render.matches(shot.render(cpu(), {.samples = 4, .keep_sums = true})));
}

TEST_CASE("The emulator answers votes, and catches the kernels that would hang a GPU") {
  emulate({.warps = 2}, [](EmulatedWarp& warp) {
    CHECK(warp.ballot(warp.lane() % 4 == 1) == 0x22222222U);
    CHECK(warp.from_first_lane(warp.lane() + 7) == 7);
  });
  const auto diverges = [](EmulatedWarp& warp) { warp.lane() < 5 ? warp.ballot(true) : warp.ballot(false); };
  CHECK_THROWS_WITH(emulate({}, diverges), ContainsSubstring("lane 5 at"));
  const auto leaves_early = [](EmulatedWarp& warp) {
    if (warp.lane() != 9) warp.ballot(true);
  };
  CHECK_THROWS_WITH(emulate({}, leaves_early), ContainsSubstring("lane 9 at the end"));
  const auto spins = [](EmulatedWarp& warp) {
    while (warp.ballot(true) != 0) {
    }
  };
  CHECK_THROWS_WITH(emulate({.most_votes = 100}, spins), ContainsSubstring("no end"));
}

}  // namespace warpath::test
