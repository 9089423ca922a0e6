// Lights and light transport in whole renders, against values known in advance.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "test/render/studio.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using std::numbers::pi;

Shot grey_floor() {
  Shot shot;
  shot.add(level_square(20, 0), lambert(0.5F));
  shot.look({0, 0.5, 0}, {0, 0, 0}, 0.5);
  return shot;
}

Bitmap one_bright_texel(std::uint32_t width, std::uint32_t height, std::uint32_t x, std::uint32_t y, float radiance) {
  std::vector<float> texels(std::size_t{4} * width * height);
  std::fill_n(&texels[4 * (std::size_t{y} * width + x)], 3, radiance);
  return {"", width, height, texels};
}

}  // namespace

DEVICE_TEST_CASE("In a closed glowing box each bounce adds one term of the series, and roulette adds no bias") {
  Material wall = lambert(0.8F);
  wall.emission = {1, 1, 1};
  wall.double_sided = true;
  Shot shot;
  shot.add(cube(), wall);
  shot.look({0, 0, 0}, {1, 0.3, 0.2}, 90);
  shot.settings.max_bounces = GENERATE(0U, 1U, 2U, 5U, 1024U);
  CHECK(within_four_errors(shot.image(device, 512), (1 - std::pow(0.8, shot.settings.max_bounces + 1)) / 0.2));
}

DEVICE_TEST_CASE("A point light under nested nodes gives I cos / r^2") {
  const ScratchFolder folder;
  Shot shot = grey_floor();
  // One triangle far below, since a file without any is refused.
  shot.scene.lights =
      load_scene(folder.write("light.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 2]}],
    "nodes": [{"translation": [1, 1, 0], "rotation": [0, 0, 0.70710678, 0.70710678], "scale": [2, 2, 2], "children": [1]},
              {"translation": [0.5, 0.5, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}}, {"mesh": 0}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36,
    "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})"))
          .lights;
  CHECK(shot.mean(device, 16) == Approx(0.03979).epsilon(2e-4));
  shot.lighting.light_scale = 3;
  CHECK(shot.mean(device, 16) == Approx(3 * 0.03979).epsilon(2e-4));
}

DEVICE_TEST_CASE("Lights of every kind add up") {
  Shot shot = grey_floor();
  shot.lighting.sky_map = Bitmap{"", 4, 2, std::vector(32, 0.25F)};
  shot.scene.lights = {
      {.intensity = {4, 4, 4}, .position = {0, 2, 0}},
      {.kind = Light::Kind::spot, .intensity = {50, 50, 50}, .position = {3, 4, 0}, .direction = {-0.6F, -0.8F, 0}},
      {.kind = Light::Kind::spot, .intensity = {50, 50, 50}, .position = {0, 1, 0}, .direction = {1, 0, 0}},
      {.kind = Light::Kind::directional, .intensity = {2, 2, 2}, .direction = {0.8F, -0.6F, 0}},
      {.kind = Light::Kind::directional, .direction = {0, 1, 0}}};
  CHECK(within_four_errors(shot.image(device, 2048), 0.5 / pi * (0.25 * pi + 1 + 1.6 + 1.2)));
}

DEVICE_TEST_CASE("A sun of one texel lights a floor almost without noise") {
  Shot shot = grey_floor();
  shot.lighting.sky_map = one_bright_texel(1024, 512, 300, 128, 1e6F);
  const Image image = shot.image(device, 16);
  for (const float value : image.find("G")->values) CHECK(value == Approx(2.996).epsilon(2e-3));
}

DEVICE_TEST_CASE("A sky's left edge is -Z and a quarter in is +X, and it turns anticlockwise from above") {
  Shot shot{.lighting = {.sky_map = one_bright_texel(6, 3, 1, 1, 1), .sky_scale = 2}};
  shot.look({0, 0, 0}, {1, 0, 0}, 0.01);
  CHECK(shot.mean(device, 4) == Approx(2).epsilon(1e-3));
  shot.lighting.sky_rotation = 90;
  CHECK(shot.mean(device, 4) == 0);
  shot.look({0, 0, 0}, {0, 0, -1}, 0.01);
  CHECK(shot.mean(device, 4) == Approx(2).epsilon(1e-3));
}

DEVICE_TEST_CASE("Bad sky texels are repaired and counted, and never reach the image") {
  Shot shot = grey_floor();
  std::vector texels(32, 1.0F);
  texels[16] = -1;
  texels[21] = std::nanf("");
  texels[26] = -HUGE_VALF;
  shot.lighting.sky_map = Bitmap{"", 4, 2, texels};
  const Rendering rendering = shot.render(device, {.samples = 64});
  REQUIRE(rendering.warnings.size() == 1);
  CHECK(rendering.warnings[0].starts_with("3 negative or NaN"));
  CHECK(mean_radiance(rendering.image) == Approx(0.49).margin(0.02));
}

DEVICE_TEST_CASE("A sun that overflowed its halves shines as the largest half, with a warning") {
  Shot shot = grey_floor();
  const auto under = [&](float sun) {
    std::vector texels(32, 1.0F);
    std::fill_n(&texels[4], 3, sun);
    shot.lighting.sky_map = Bitmap{"", 4, 2, texels};
    return shot.render(device, {.samples = 4});
  };
  const Rendering overflowed = under(HUGE_VALF);
  CHECK(pixel_hash(overflowed.image) == pixel_hash(under(65504).image));
  REQUIRE(overflowed.warnings.size() == 1);
  CHECK(overflowed.warnings[0].starts_with("3 infinite values of the sky map became 65504"));
}

DEVICE_TEST_CASE("A textured emitter lights by its texture") {
  Shot plain = grey_floor();
  Shot textured = plain;
  plain.add(level_square(1, 1, false), lamp(0.5F));
  Material material = lamp(1);
  material.emission_texture = textured.add({"", 2, 1, std::vector<float>{0, 0, 0, 1, 1, 1, 1, 1}});
  textured.add(level_square(1, 1, false), material);
  CHECK(within_four_errors(textured.image(device, 2048), plain.mean(device, 2048), 1e-3));
}

DEVICE_TEST_CASE("Ten thousand emitters are hardly noisier than ten") {
  const auto noise = [&](int side) {
    // Each lamp stands as high as its neighbours are far, so the floor's middle sees the same thing.
    std::vector<Transform> places;
    for (int i = 0; i < side * side; ++i) {
      const int row = i / side;
      places.push_back(moved({i % side - (side - 1) / 2.0, 0, row - (side - 1) / 2.0}));
    }
    Shot shot{.settings = {.width = 16, .height = 16, .max_bounces = 1}};
    shot.add(level_square(60, 0), lambert(0.5F));
    shot.add({.triangles = {{0, 1, 2}}, .positions = {{0, 1, 0}, {0.05F, 1, 0}, {0, 1, 0.05F}}}, lamp(1000), places);
    shot.look({0, 0.9, 0}, {0, 0, 0}, 60);
    double variance = 0;
    const Image image = shot.image(device, 64);
    for (const float value : image.find("MeanVariance.G")->values) variance += value / 256;
    return std::sqrt(variance) / mean_radiance(image);
  };
  // Choosing among all alike would make it about a hundred times noisier.
  CHECK(noise(100) < 6 * noise(3));
}

}  // namespace warpath::test
