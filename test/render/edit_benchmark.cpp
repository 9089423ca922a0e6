// What editing a scene adds to a render of one pixel. Run it with `render_tests '[benchmark]'`.
#include <catch2/benchmark/catch_benchmark.hpp>

#include "test/render/studio.h"

namespace warpath::test {

TEST_CASE("The cost of editing a scene", "[.benchmark]") {
  Shot shot = standard_shot();
  shot.add(ball(6, true), lambert(0.5F));
  shot.add(ball(2, true), metal(0.3F));
  shot.scene.instances.back().dynamic = true;
  shot.lighting.sky_map = Bitmap{"sky", 1024, 512, std::vector(std::size_t{4} * 1024 * 512, 1.0F)};
  shot.settings.width = shot.settings.height = 1;

  Context context;
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, {shot.settings});
  const auto render = [&] {
    return context.render(scene, film, {.samples = 1, .tuning = {.specialize = Specialize::off}}).rays;
  };
  REQUIRE(render() > 0);
  float change = 0;
  BENCHMARK("No edit") { return render(); };
  BENCHMARK("set_sky_rotation") {
    scene.set_sky_rotation(++change);
    return render();
  };
  BENCHMARK("set_sky") {
    scene.set_sky(shot.lighting);
    return render();
  };
  BENCHMARK("set_materials") {
    scene.set_materials(shot.scene.materials);
    return render();
  };
  BENCHMARK("set_transforms") {
    scene.set_transforms({{shot.scene.instances.size() - 1, moved({std::fmod(++change, 2), 0, 0})}});
    return render();
  };
}

}  // namespace warpath::test
