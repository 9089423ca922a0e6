// Light that reaches a surface through smooth thin glass.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;

Material pane(Float3 color = {1, 1, 1}, float ior = 1.5F) {
  return {.base_color = color, .metallic = 0, .roughness = 0, .ior = ior, .transmission = 1};
}

// A white floor, seen from just above it.
Shot floor_shot(std::uint32_t bounces) {
  Shot shot;
  shot.add(level_square(50, 0), lambert(1));
  shot.look({0, 0.5, 0}, {0, 0, 0}, 0.5);
  shot.settings.max_bounces = bounces;
  return shot;
}

}  // namespace

DEVICE_TEST_CASE("Punctual lights shine through tinted panes, by Fresnel's term at their angle") {
  const auto kind = GENERATE(Light::Kind::point, Light::Kind::spot, Light::Kind::directional);
  const bool instanced = GENERATE(false, true);
  Shot shot = floor_shot(1);
  const float intensity = kind == Light::Kind::directional ? 1 : 100;
  shot.scene.lights = {{.kind = kind,
                        .intensity = {intensity, intensity, intensity},
                        .position = {9.6F, 2.8F, 0},
                        .direction = {-0.96F, -0.28F, 0}}};
  const Material tinted = pane({0.9F, 0.6F, 0.3F});
  if (instanced) {
    shot.add(level_square(50, 0), tinted, {moved({0, 1, 0}), moved({0, 2, 0})});
  } else {
    shot.add(level_square(50, 1), tinted);
    shot.add(level_square(50, 2, false), tinted);
  }
  const Image image = shot.image(device, 2048);
  const double clear = 0.28 / std::numbers::pi * std::pow(0.96 * (1 - std::pow(0.72, 5)), 2);
  CHECK(mean_of(image, "R") == Approx(clear * 0.81).epsilon(0.01));
  CHECK(mean_of(image, "G") == Approx(clear * 0.36).epsilon(0.015));
  CHECK(mean_of(image, "B") == Approx(clear * 0.09).epsilon(0.04));
  shot.settings.shading_version = 1;
  CHECK(shot.mean(device, 4) == 0);
}

DEVICE_TEST_CASE("Rough thin glass and solid glass still block shadow rays") {
  Shot shot = floor_shot(1);
  shot.scene.lights = {{.position = {0, 5, 0}}};
  Material rough = pane();
  rough.roughness = 0.1F;
  shot.add(cube({5, 0.1F, 5}), GENERATE_COPY(rough, glass()), {moved({0, 2, 0})});
  CHECK(shot.mean(device, 16) == 0);
}

DEVICE_TEST_CASE("Panes that bend and reflect nothing scale the light of emitters and skies exactly, at any depth") {
  Shot open = floor_shot(GENERATE(1U, 8U));
  const int light = GENERATE(0, 1, 2);
  if (light == 0) {
    open.add(level_square(2, 3, false), lamp(3));
    open.add(level_square(0.2F, 2.9F, false), lamp(40), {moved({3, 0, 0}), moved({0, 0, 4})});
  }
  if (light == 1) open.lighting.sky_radiance = {1, 1, 1};
  if (light == 2) open.lighting.sky_map = Bitmap{"", 2, 1, std::vector{1.0F, 1.0F, 1.0F, 1.0F, 5.0F, 5.0F, 5.0F, 1.0F}};
  Shot glazed = open;
  for (const float height : {1.0F, 2.0F}) glazed.add(level_square(1e3F, height), pane({0.7F, 0.7F, 0.7F}, 1));
  CAPTURE(light, open.settings.max_bounces);
  CHECK(within_four_errors(glazed.image(device, 1024), 0.49 * open.mean(device, 4096), 0.003));
}

DEVICE_TEST_CASE("Shadow rays through a textured, coated, part opaque pane give the light that bounce rays find") {
  Shot shot = floor_shot(1024);
  shot.add(level_square(1.5F, 3, false), lamp(3));
  Material fancy = pane({0.9F, 0.8F, 0.7F});
  fancy.base_color_texture = shot.add({"", 2, 1, std::vector{1.0F, 1.0F, 1.0F, 1.0F, 0.3F, 0.6F, 0.9F, 1.0F}});
  fancy.transmission = 0.7F;
  fancy.clearcoat = fancy.iridescence = GENERATE(0.0F, 1.0F);
  shot.add(level_square(2, 1), fancy);
  Shot unguided = shot;
  unguided.settings.shading_version = 1;
  // Version 1's smooth coat passes as much as today's straight through, but less to the diffuse part.
  CHECK(within_four_errors(unguided.image(device, 2048), shot.mean(device, 4096), fancy.clearcoat > 0 ? 0.02 : 0.004));
}

DEVICE_TEST_CASE("A small bulb in thin glass is about as free of noise as a bare one") {
  Shot shot = floor_shot(4);
  shot.add(ball(1, false), lamp(1e4F), {moved({0, 3, 0}, {0.02, 0.02, 0.02})});
  const double bare = shot.mean(device, 256);
  shot.add(ball(2, true), pane(), {moved({0, 3, 0}, {0.3, 0.3, 0.3})});
  const Image image = shot.image(device, 256);
  std::vector<float> values = image.find("G")->values;
  std::ranges::sort(values);
  CHECK(values[values.size() / 10] > 0.85 * bare);
  CHECK(values[values.size() * 9 / 10] < 1.1 * bare);
}

}  // namespace warpath::test
