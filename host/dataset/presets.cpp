// The figures are those of dataset_toolkits/ in microsoft/TRELLIS and of objaverse-rendering/ in
// cvlab-columbia/zero123, and Blender 3's defaults where the scripts keep them.
#include "host/dataset/presets.h"

#include <numbers>

#include "host/dataset/random.h"
#include "host/dataset/world_axes.h"

namespace warpath {
namespace {

Float3 grey(double value) { return {static_cast<float>(value), static_cast<float>(value), static_cast<float>(value)}; }

// These two take Blender 3's watts, in its world.
Light point_lamp(double watts, const Float3& position) {
  return {.intensity = grey(watts / (4 * std::numbers::pi)), .position = position};
}

Light downward_area_lamp(double watts, float side, const Float3& position) {
  return {.kind = Light::Kind::area,
          .intensity = grey(watts / (4 * side * side)),
          .position = position,
          .direction = {0, 0, -1},
          .size = {side, side}};
}

DatasetRequest as_blender_scripts() {
  DatasetRequest request{.samples = 128, .z_up_world = true};
  request.settings.max_bounces = 4;
  request.staging.sky_radiance = grey(0.050876);
  request.staging.no_culling = true;
  request.display = {.exposure = 0.6F, .tone_map = ToneMap::reinhard};  // near to Filmic
  return request;
}

}  // namespace

DatasetRequest trellis_preset() {
  DatasetRequest request = as_blender_scripts();
  request.layout = DatasetLayout::trellis;
  request.views = {.count = 150, .pattern = ViewPattern::hammersley_upper, .radius = Interval{2, 2}};
  // Its third lamp lies below the asset and shines downwards, so it lights nothing.
  request.staging.lights = {point_lamp(1000, {4, 1, 6}), downward_area_lamp(10000, 25, {0, 0, 10})};
  request.save_mesh = true;
  return request;
}

DatasetRequest zero123_preset() {
  const double fov = 2 * std::atan(16.0 / 35) * 180 / std::numbers::pi;  // a 35 mm lens on a 32 mm sensor
  DatasetRequest request = as_blender_scripts();
  request.layout = DatasetLayout::zero123;
  request.views = {.count = 12, .pattern = ViewPattern::random_cube, .radius = Interval{1.5, 2.2}, .fov = {fov, fov}};
  request.staging.lights = {point_lamp(1000, {4.0762F, 1.0055F, 5.9039F})};  // of Blender's startup file
  request.random_top_light = true;
  return request;
}

Light dataset::draw_top_light(std::uint64_t seed) {
  Random random(seed, Draw::light);
  const auto draw = [&](double least, double most) { return static_cast<float>(random.uniform({least, most})); };
  const float watts = draw(300, 600);
  Light light = downward_area_lamp(watts, 100, {draw(-1, 1), draw(-1, 1), draw(0.5, 1.5)});
  for (Float3* vector : {&light.position, &light.direction, &light.up}) *vector = to_y_up(*vector);
  return light;
}

}  // namespace warpath
