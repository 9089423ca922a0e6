// Area lights and suns with an angle in whole renders, against closed forms.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/context.h>
#include <warpath/stage.h>

#include "host/scene/scene_hash.h"
#include "host/scene/transform.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using std::numbers::pi;

// It faces down, with its width along X and its height along Z.
Light panel(Float3 position, Float2 size, float radiance = 1) {
  return {.kind = Light::Kind::area,
          .intensity = {radiance, radiance, radiance},
          .position = position,
          .direction = {0, -1, 0},
          .size = size};
}

Light sun(float angle, Float3 direction = {0, -1, 0}) {
  return {.kind = Light::Kind::directional, .direction = direction, .angle = angle};
}

// The camera sees the origin of a floor, at 45 degrees and from close by.
Shot floor_under(std::vector<Light> lights, const Material& material = lambert(0.5F)) {
  Shot shot;
  shot.add(level_square(20, 0), material);
  shot.look({0.1, 0.1, 0}, {0, 0, 0}, 0.1);
  shot.scene.lights = std::move(lights);
  return shot;
}

// Of that floor under a panel(), by the form factor of a rectangle with one corner overhead.
double radiance_under(const Light& light) {
  const auto corner = [&](double x_side, double z_side) {
    const double x = (light.position[0] + x_side * light.size[0]) / light.position[1];
    const double z = (light.position[2] + z_side * light.size[1]) / light.position[1];
    const auto term = [](double a, double b) { return a / std::hypot(1, a) * std::atan(b / std::hypot(1, a)); };
    return (term(x, z) + term(z, x)) / (2 * pi);
  };
  return 0.5 * light.intensity[1] * (corner(0.5, 0.5) - corner(-0.5, 0.5) - corner(0.5, -0.5) + corner(-0.5, -0.5));
}

// The root of the pixels' mean squared error, over the expected value.
double relative_error(const Image& image, double expected) {
  const std::vector<float>& values = image.find("G")->values;
  double sum = 0;
  for (const float value : values) sum += std::pow(value / expected - 1, 2);
  return std::sqrt(sum / static_cast<double>(values.size()));
}

}  // namespace

DEVICE_TEST_CASE("A rectangle gives the irradiance of its form factor, with little noise however large and near") {
  const Light light = GENERATE(panel({0, 10, 0}, {25, 25}), panel({0, 0.5F, 0}, {100, 100}), panel({1, 1, -2}, {3, 1}),
                               panel({3, 10, 1}, {0.25F, 0.25F}, 1000), panel({0, 0.001F, 0}, {100, 100}));
  Shot shot = floor_under({light});
  shot.settings.max_bounces = GENERATE(1U, 8U);
  CHECK(within_four_errors(shot.image(device, 512), radiance_under(light), 3e-4));
  CHECK(relative_error(shot.image(device, 64), radiance_under(light)) < 0.03);
}

DEVICE_TEST_CASE("A rectangle emits on one side, and lies as its up direction says") {
  Light light = panel({1, 1, -2}, {3, 1});
  light.up = {2, 1, 0};
  CHECK(within_four_errors(floor_under({light}).image(device, 256), radiance_under(panel({1, 1, -2}, {1, 3}))));
  light.direction = {0, 1, 0};
  CHECK(floor_under({light}).mean(device, 16) == 0);
}

DEVICE_TEST_CASE("A sun of any angle gives its intensity as irradiance") {
  const float angle = GENERATE(1e-6F, 1e-4F, 0.01F, 1.0F);
  CHECK(within_four_errors(floor_under({sun(angle, {4, -3, 0})}).image(device, 256), 0.5 / pi * 0.6, 3e-4));
}

DEVICE_TEST_CASE("A sun that fills a hemisphere lights a floor from below its horizon") {
  const Shot shot = floor_under({sun(std::numbers::pi_v<float>, {4, 3, 0})});
  CHECK(within_four_errors(shot.image(device, 1024), 0.5 / pi * (1 - 0.6) / 2));
}

DEVICE_TEST_CASE("Sized lights add to each other and to every other kind, and cast no shadows") {
  const std::vector panels{panel({0, 1, 0}, {2, 2}), panel({0, 2, 0}, {9, 9}, 0.5F),
                           panel({2, 3, 0}, {0.1F, 0.1F}, 99)};
  Shot shot = floor_under(panels);
  shot.scene.lights.insert(shot.scene.lights.end(),
                           {sun(0.5F), sun(0), {.intensity = {9, 9, 9}, .position = {0, 3, 0}}});
  shot.lighting.sky_map = Bitmap{"", 4, 2, std::vector(32, 0.25F)};
  shot.lighting.light_scale = 2;
  double expected = 0.5 / pi * 3;
  for (const Light& light : panels) expected += radiance_under(light);
  CHECK(within_four_errors(shot.image(device, 2048), 2 * expected + 0.5 * 0.25));
}

DEVICE_TEST_CASE("The camera does not see a sized light, also past a culled face, but a mirror does") {
  const Light light = GENERATE(panel({0, 1, 0}, {4, 4}, 3), sun(2));
  const double radiance = light.kind == Light::Kind::area ? 3 : 1 / (pi * std::pow(std::sin(1), 2));
  CHECK(floor_under({light}, metal(0)).mean(device, 4) == Approx(radiance).epsilon(1e-3));

  Material one_sided = lambert(0.5F);
  one_sided.cull_back_faces = true;
  Shot shot = floor_under({light}, one_sided);
  shot.look({0, GENERATE(0.5, -0.5), 0}, {0.1, 1, 0}, 10);
  CHECK(shot.mean(device, 4) == 0);
  shot.settings.transparent = true;
  CHECK(mean_of(shot.image(device, 4), "A") == 0);
}

DEVICE_TEST_CASE("A glossy floor reflects a rectangle as it does an emitter") {
  const Material material = metal(GENERATE(0.1F, 0.5F));
  Shot emitter = floor_under({}, material);
  emitter.add(level_square(0.25F, 1, false), lamp(1), {moved({-1, 0, 0.2})});
  const Shot shot = floor_under({panel({-1, 1, 0.2F}, {0.5F, 0.5F})}, material);
  CHECK(within_four_errors(shot.image(device, 512), emitter.mean(device, 4096), 2e-3));
}

DEVICE_TEST_CASE("A ceiling hides the sized lights above it, but not a rectangle in its plane") {
  const Light light = panel({0.3F, 1.7F, 0}, {3, 3});
  Shot shot = floor_under({light, panel({0, 1.8F, 0}, {3, 3}), sun(0.5F)});
  shot.add(level_square(20, 1.7F, false), lambert(0));
  CHECK(within_four_errors(shot.image(device, 1024), radiance_under(light)));
}

DEVICE_TEST_CASE("Sized lights shine through a pane, also after the last bounce") {
  const Light above = panel({0.5F, 2, 0}, {4, 4});
  const Light below = panel({0, 0.5F, 0}, {0.5F, 0.5F});
  Shot shot = floor_under({above, below, sun(1)});
  Material pane = glass(0, 1);
  pane.solid = false;
  pane.base_color = {0.5F, 0.5F, 0.5F};
  shot.add(level_square(20, 1), pane);
  shot.settings.max_bounces = GENERATE(1U, 8U);
  CHECK(within_four_errors(shot.image(device, 2048), radiance_under(below) + 0.5 * (radiance_under(above) + 0.5 / pi)));
}

DEVICE_TEST_CASE("A solid absorbs a rectangle's light up to the rectangle, as it does an emitter's") {
  Material ink = glass(0, 1);
  ink.attenuation_color = {0.5F, 0.5F, 0.5F};
  ink.attenuation_distance = 1;
  Shot emitter = floor_under({});
  emitter.add(cube({5, 5, 5}), ink);
  emitter.settings.max_bounces = 1;
  Shot shot = emitter;
  emitter.add(level_square(1, 1, false), lamp(1));
  shot.scene.lights = {panel({0, 1, 0}, {2, 2})};
  const double expected = emitter.mean(device, 4096);
  CHECK(expected < 0.5 * radiance_under(shot.scene.lights[0]));
  CHECK(within_four_errors(shot.image(device, 512), expected, 2e-3));
}

DEVICE_TEST_CASE("Replacing the lights gives the pixels of a scene that was compiled with them") {
  const Shot plain = floor_under({sun(0)});
  const Shot soft = floor_under({panel({0, 1, 0}, {2, 2}), sun(0.3F)});
  Context context(device);
  DeviceScene scene(context, plain.scene, plain.lighting);
  for (const Shot* shot : {&soft, &plain}) {
    scene.set_lights(shot->scene.lights);
    CHECK_THROWS_WITH(scene.set_lights({panel({}, {0, 1})}), ContainsSubstring("light 0 has a size"));
    Film film(context, {shot->settings});
    context.render(scene, film, {.samples = 4});
    CHECK(pixel_hash(film.image(0)) == pixel_hash(shot->image(device, 4)));
  }
}

TEST_CASE("A scene's area light follows it when it is stood up and normalised, and a staged one does not") {
  Light light = panel({1, -2, 3}, {8, 2});
  light.direction = {0, 0, -1};
  light.up = GENERATE(Float3{0, 1, 0}, Float3{0, 0, 1});
  Shot shot{.lighting = {.sky_radiance = {1e-9F, 1e-9F, 1e-9F}}};
  shot.add(square(10), lambert(0.5F));
  shot.scene.lights = {light};
  shot.look({0.01, 0.01, 0}, {0, 0, 0}, 0.1);
  const Light added = panel({0, 1, 0}, {1, 1});
  stage({.z_up = true, .keep_view = true, .normalize = true, .lights = {added}}, shot.scene, shot.lighting,
        shot.settings);
  CHECK(within_four_errors(shot.image(cpu(), 512), radiance_under(panel({1, 3, 2}, {8, 2})) + radiance_under(added)));
}

TEST_CASE("A light's size, up direction and angle change the scene hash only where they count") {
  const auto changes_hash = [](Light::Kind kind, const auto& change) {
    Scene scene{.lights = {{.kind = kind}}};
    const std::string before = hash_of(scene);
    change(scene.lights[0]);
    return hash_of(scene) != before;
  };
  using enum Light::Kind;
  for (const Light::Kind kind : {point, spot, directional, area}) {
    CHECK(changes_hash(kind, [](Light& light) { light.size[1] = 2; }) == (kind == area));
    CHECK(changes_hash(kind, [](Light& light) { light.up[0] = 1; }) == (kind == area));
    CHECK(changes_hash(kind, [](Light& light) { light.angle = 1; }) == (kind == directional));
  }
}

TEST_CASE("Faulty lights, and too many sized ones, are refused with the cause") {
  const auto refusal = [](std::vector<Light> lights) { floor_under(std::move(lights)).image(cpu(), 1); };
  CHECK_THROWS_WITH(refusal({sun(0), panel({}, {1, NAN})}), ContainsSubstring("light 1 has a size"));
  CHECK_THROWS_WITH(refusal({panel({NAN, 0, 0}, {1, 1})}), ContainsSubstring("position"));
  CHECK_THROWS_WITH(refusal({panel({}, {1, 1}, INFINITY)}), ContainsSubstring("intensity"));
  CHECK_THROWS_WITH(refusal({{.kind = Light::Kind::area, .up = {}}}), ContainsSubstring("up direction"));
  CHECK_THROWS_WITH(refusal({sun(0, {})}), ContainsSubstring("direction that is zero"));
  CHECK_THROWS_WITH(refusal({sun(4)}), ContainsSubstring("angle"));
  CHECK_THROWS_WITH(refusal(std::vector(65, sun(1))), ContainsSubstring("at most 64"));
  CHECK(within_four_errors(floor_under(std::vector(64, sun(1))).image(cpu(), 64), 64 * 0.5 / pi));
}

}  // namespace warpath::test
