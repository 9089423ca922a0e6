// The time from cameras to arrays on the device. It runs only when it is asked for, by the tag [frames-benchmark].
#include <cstdlib>

#include <fmt/format.h>

#include <warpath/cameras.h>
#include <warpath/request.h>

#include "host/system/stopwatch.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

struct Case {
  std::uint32_t views, side;
  std::uint64_t samples;
  bool progressive;
};

void time_case(Context& context, DeviceScene& scene, const Case& wanted, int repeats) {
  std::vector<Settings> views;
  for (const Camera& camera : sphere_cameras({.count = wanted.views, .width = wanted.side, .height = wanted.side})) {
    views.push_back({.width = wanted.side,
                     .height = wanted.side,
                     .camera = camera,
                     .seed = views.size(),
                     .gbuffer = {GBufferLayer::depth}});
  }
  const Plan plan{
      .samples = wanted.samples, .tuning = {.specialize = Specialize::on}, .progressive = wanted.progressive};
  std::vector<std::array<double, 5>> times;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    Stopwatch stopwatch;
    Film film(context, views);
    const double making = stopwatch.lap();
    const double launches = context.render(scene, film, plan).render_seconds;
    const double rendering = stopwatch.lap();
    const Frames frames = film.frames();
    const double developing = stopwatch.lap();
    REQUIRE(frames.size() == 3);
    times.push_back({making + rendering + developing, making, rendering, launches, developing});
  }
  std::ranges::sort(times);
  const auto [whole, making, rendering, launches, developing] = times[times.size() / 2];
  fmt::print(
      "{} views of {}x{} at {} spp{}: {:.3f} ms (Film {:.3f}, render {:.3f} with {:.3f} in launches, frames {:.3f})\n",
      wanted.views, wanted.side, wanted.side, wanted.samples, wanted.progressive ? ", progressive" : "", 1e3 * whole,
      1e3 * making, 1e3 * rendering, 1e3 * launches, 1e3 * developing);
}

}  // namespace

// WARPATH_MODEL names another model. Views of one pixel show the host's cost.
TEST_CASE("Batches of views as arrays", "[.][frames-benchmark]") {
  const char* model = std::getenv("WARPATH_MODEL");
  StagedScene staged = load_staged({.file = model != nullptr ? model : WARPATH_ASSETS "/still-life.gltf",
                                    .staging = {.sky_preset = SkyPreset::neutral, .normalize = true}});
  Context context;
  DeviceScene scene(context, std::move(staged.scene), staged.lighting);
  for (const Case& small : {Case{1, 1, 1}, Case{1024, 1, 1}, Case{1, 64, 1}}) time_case(context, scene, small, 101);
  if (!context.gpu()) return;
  for (const Case& large : {Case{1024, 128, 1}, Case{1024, 128, 16}, Case{1024, 128, 16, true}})
    time_case(context, scene, large, 15);
}

}  // namespace warpath::test
