// The library's counterpart of `warpath render`, and its reports.
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/error.h>
#include <warpath/report.h>

#include "test/render/studio.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Catch::Matchers::ContainsSubstring;

RenderRequest tetrahedron(const ScratchFolder& folder) {
  const auto file = folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  return {.scene = {.file = file, .staging = {.size = std::array{16U, 12U}}},
          .outputs = {(file.parent_path() / "a.exr").string()},
          .plan = {.samples = 4},
          .use_profile = false};
}

}  // namespace

DEVICE_TEST_CASE("render_to_files writes each view with the bits of its own render, and reports them in order") {
  const ScratchFolder folder;
  RenderRequest request = tetrahedron(folder);
  request.scene.tour.turntable = 3;
  std::vector<std::size_t> reported;
  request.on_view = [&](const ViewResult& view) { reported.push_back(view.number); };
  Context context(device);
  const RenderResult result = render_to_files(context, request);

  const StagedScene staged = load_staged(request.scene);
  Renderer renderer(staged.scene, staged.lighting, device);
  REQUIRE(reported == std::vector<std::size_t>{0, 1, 2});
  for (const std::size_t view : reported) {
    const std::string hash = pixel_hash(renderer.render(staged.views[view].settings, request.plan).image);
    CHECK(result.views[view].views_in_batch == 3);
    CHECK(pixel_hash(read_image(result.views[view].outputs.front())) == hash);
    CHECK_THAT(render_json(result), ContainsSubstring(hash));
  }
  CHECK(statistics_of(staged.scene).triangles == 4);
}

TEST_CASE("Views share launches only while memory is ample") {
  const ScratchFolder folder;
  RenderRequest request = tetrahedron(folder);
  request.scene.staging.size = std::array{64U, 64U};
  request.scene.tour.turntable = 12;
  request.plan.samples = 1;
  DeviceChoice limited = cpu();
  limited.max_memory = 3'000'000;
  Context context(limited);
  const RenderResult result = render_to_files(context, request);
  REQUIRE(result.views.size() == 12);
  CHECK(result.views[0].views_in_batch == 1);
}

TEST_CASE("A stopped batch replaces at most its first view's earlier picture") {
  const ScratchFolder folder;
  RenderRequest request = tetrahedron(folder);
  request.scene.tour.turntable = 3;
  Context context(cpu());
  const RenderResult first = render_to_files(context, request);

  request.plan.samples = 1500;
  double done = 0;
  request.plan.on_progress = [&](const Progress& progress) { done = progress.fraction.value_or(0); };
  request.plan.cancelled = [&] { return done > 0.01; };
  REQUIRE(render_to_files(context, request).cancelled);
  for (const std::size_t view : {1, 2}) {
    CHECK(pixel_hash(read_image(first.views[view].outputs.front())) == first.views[view].pixel_hash);
  }
}

TEST_CASE("render_to_files resumes its own output") {
  const ScratchFolder folder;
  RenderRequest request = tetrahedron(folder);
  request.resume = true;
  Context context(cpu());
  render_to_files(context, request);
  request.plan.samples = 10;
  const ViewResult resumed = render_to_files(context, request).views.front();
  CHECK(resumed.rendering.samples == 6 * 16 * 12);
  request.resume = false;
  CHECK(render_to_files(context, request).views.front().pixel_hash == resumed.pixel_hash);
}

TEST_CASE("A render that is stopped before its first whole sample leaves the old picture, also under checkpoints") {
  const ScratchFolder folder;
  RenderRequest request = tetrahedron(folder);
  Context context({.kind = DeviceChoice::Kind::cpu, .threads = 1});
  const std::string hash = render_to_files(context, request).views.front().pixel_hash;

  constexpr std::uint32_t side = 1500;
  std::uint64_t samples = 0;
  request.scene.staging.size = std::array{side, side};
  request.plan.checkpoint_every = 1e-3;
  request.plan.on_progress = [&](const Progress& progress) { samples = progress.samples; };
  request.plan.cancelled = [&] { return samples > 0; };
  CHECK(render_to_files(context, request).cancelled);
  if (samples >= side * side) SKIP("this machine traces the whole picture in its first launches");
  CHECK(pixel_hash(read_image(folder / "a.exr")) == hash);
}

TEST_CASE("An error names its setting, which a front end can rename") {
  const Error error("a `b/c::d` file: `Plan::shard` needs `Plan::samples`; see `./run`");
  CHECK(error.setting() == "Plan::shard");
  CHECK(rename_settings(error.what(), {{"Plan::samples", "spp"}}) ==
        "a `b/c::d` file: `Plan::shard` needs spp; see `./run`");
  CHECK(Error("no setting").setting().empty());
}

}  // namespace warpath::test
