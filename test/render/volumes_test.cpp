// Participating media and sphere lights in whole renders, against closed forms and against each other.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <warpath/context.h>
#include <warpath/error.h>

#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;

const Transform unit_cube = moved({-1, -1, -1}, {2, 2, 2});

Material boundary(std::uint32_t inside) { return {.media = MediumInterface{inside}, .null_surface = true}; }

// The cube from -1 to 1 holds `medium`. It is bounded by null surfaces or, as the camera's medium, by its own box.
void fill_cube(Shot& shot, Medium medium, bool has_surfaces) {
  if (!has_surfaces || medium.extinction_grid) medium.box = unit_cube;
  shot.scene.media.push_back(std::move(medium));
  if (has_surfaces) shot.add(cube(), boundary(0));
  if (!has_surfaces) shot.scene.camera_medium = 0;
}

// It rises along Z from 0 to 2, and its mean along that axis is 1.
VoxelGrid ramp() {
  VoxelGrid grid{{2, 3, 21}};
  for (int z = 0; z < 21; ++z) grid.values.insert(grid.values.end(), std::size_t{2} * 3, static_cast<float>(z) / 10);
  return grid;
}

bool channel_agrees(const Image& image, const std::string& channel, double expected) {
  const double error = std::sqrt(mean_of(image, "MeanVariance." + channel) / (image.width * image.height));
  UNSCOPED_INFO(channel << " is " << mean_of(image, channel) << " for " << expected << ", with an error of " << error);
  return std::abs(mean_of(image, channel) - expected) < 4 * error + 1e-3 * expected;
}

bool colours_agree(const Image& first, const Image& second) {
  return std::ranges::all_of(std::array{"R", "G", "B"}, [&](const std::string& channel) {
    const double variance = mean_of(first, "MeanVariance." + channel) + mean_of(second, "MeanVariance." + channel);
    const double error = std::sqrt(variance / (first.width * first.height));
    UNSCOPED_INFO(mean_of(first, channel) << " against " << mean_of(second, channel) << ", with an error of " << error);
    return std::abs(mean_of(first, channel) - mean_of(second, channel)) < 4 * error;
  });
}

}  // namespace

DEVICE_TEST_CASE("A medium that only absorbs follows Beer's law, and adds its emission by the same law") {
  const bool has_surfaces = GENERATE(false, true);
  Medium medium{.extinction = {0.1F, 0.5F, 1.2F}, .albedo = {0, 0, 0}, .emission = {0, 0, 3}};
  if (GENERATE(false, true)) medium.extinction_grid = ramp();
  Shot shot = furnace();
  shot.settings.camera.fov = 0.1;
  shot.settings.max_bounces = 0;
  fill_cube(shot, medium, has_surfaces);
  const Image image = shot.image(device, 512);
  CHECK(channel_agrees(image, "R", std::exp(-0.2)));
  CHECK(channel_agrees(image, "G", std::exp(-1.0)));
  CHECK(channel_agrees(image, "B", std::exp(-2.4) + 3 * (1 - std::exp(-2.4))));
}

DEVICE_TEST_CASE("A white medium with coloured extinction vanishes in the furnace") {
  Medium medium{.extinction = {0, 0.7F, 2}, .anisotropy = GENERATE(-0.5F, 0.8F)};
  if (GENERATE(false, true)) medium.extinction_grid = ramp();
  Shot shot = furnace();
  // A map is sampled as a light, through the boundary and under MIS.
  shot.lighting.sky_map = Bitmap{.width = 2, .height = 1, .texels = std::vector<float>(8, 1)};
  fill_cube(shot, medium, GENERATE(false, true));
  const Image image = shot.image(device, 256);
  for (const char* channel : {"R", "G", "B"}) CHECK(channel_agrees(image, channel, 1));
}

DEVICE_TEST_CASE("A white random walk beneath a surface vanishes in the furnace, and takes two bounces however long") {
  Shot shot = furnace();
  shot.scene.media = {{.extinction = {3, 4, 6}, .subsurface = true}};
  Material skin = lambert(1);
  skin.diffuse_transmission = 1;
  skin.media = {0};
  shot.add(cube(), skin);
  shot.settings.max_bounces = 2;
  const Image image = shot.image(device, 256);
  for (const char* channel : {"R", "G", "B"}) CHECK(channel_agrees(image, channel, 1));
}

DEVICE_TEST_CASE("Sunlight that scatters once in a slab has its closed form") {
  // The sun shines along -X through the cube, and the camera looks along -Z at x = 0.
  const float g = 0.6F;
  Shot shot;
  shot.settings.camera.fov = 0.1;
  shot.settings.max_bounces = 1;
  shot.scene.lights = {{.kind = Light::Kind::directional, .direction = {-1, 0, 0}}};
  Medium medium{.extinction = {0.3F, 0.6F, 1.5F}, .albedo = {0.9F, 0.5F, 0.7F}, .anisotropy = g};
  if (GENERATE(false, true)) medium.extinction_grid = {{1, 1, 1}, 3, {1, 1, 1}};
  fill_cube(shot, medium, GENERATE(false, true));
  const Image image = shot.image(device, 512);
  const double phase = (1 - g * g) / std::pow(1 + g * g, 1.5) / (4 * std::numbers::pi);
  for (std::size_t at = 0; at < 3; ++at) {
    const double depth = medium.extinction[at];
    CHECK(
        channel_agrees(image, {"RGB"[at]}, medium.albedo[at] * phase * std::exp(-depth) * (1 - std::exp(-2 * depth))));
  }
}

DEVICE_TEST_CASE("In media, light samples and phase samples find the same light, through boundaries and panes") {
  Shot shot = smoky_shot();
  shot.settings.width = shot.settings.height = 16;
  shot.scene.lights = {{.kind = Light::Kind::sphere, .intensity = {3, 3, 3}, .position = {0, 1.5F, 2}, .radius = 0.5F}};
  const Image both = shot.image(device, 256);
  for (const Strategy strategy : {Strategy::lights, Strategy::bsdf}) {
    shot.settings.sampling.strategy = strategy;
    ++shot.settings.seed;
    CHECK(colours_agree(shot.image(device, 256), both));
  }
}

DEVICE_TEST_CASE("A null surface in a floor's plane lets no light under the floor, and no layer shows it") {
  Shot shot = furnace();
  shot.scene.media = {{.extinction = {0, 0, 0}}};
  shot.add(cube(), boundary(0));
  shot.add(level_square(50, -1), lambert(0));
  shot.look({0.2, 5, 0.1}, {0, -1, 0}, 5);
  shot.settings.gbuffer = {GBufferLayer::depth};
  shot.settings.layers = {Layer::depth};
  const Image image = shot.image(device, 16);
  CHECK(mean_of(image, "G") == 0);
  CHECK(mean_of(image, "Z") == Approx(6).epsilon(0.005));
  CHECK(mean_of(image, "GBuffer.depth") == Approx(6).epsilon(0.005));
}

DEVICE_TEST_CASE("A ray passes from one medium to another where their boundaries touch") {
  Shot shot = furnace();
  shot.settings.camera.fov = 0.1;
  shot.scene.media = {{.extinction = {0.5F, 0, 0}, .albedo = {}}, {.extinction = {0, 0.25F, 0}, .albedo = {}}};
  shot.add(cube(), boundary(0), {moved({0, 0, 1})});
  shot.add(cube(), boundary(1), {moved({0, 0, -1})});
  const Image image = shot.image(device, 256);
  CHECK(channel_agrees(image, "R", std::exp(-1.0)));
  CHECK(channel_agrees(image, "G", std::exp(-0.5)));
}

DEVICE_TEST_CASE("A near plane hides surfaces, and the camera's ray still enters their media") {
  Shot shot = furnace();
  shot.settings.camera.fov = 0.1;
  shot.settings.camera.znear = 5;
  fill_cube(shot, {.extinction = {0.5F, 0.5F, 0.5F}, .albedo = {}}, true);
  shot.add(square(), lambert(0), {moved({0, 0, 0.5})});
  CHECK(channel_agrees(shot.image(device, 256), "G", std::exp(-1.0)));
}

DEVICE_TEST_CASE("New materials may name the scene's media, and no others") {
  Shot shot = furnace();
  shot.settings.camera.fov = 0.1;
  shot.scene.media = {{.extinction = {0.5F, 0.5F, 0.5F}, .albedo = {}}};
  shot.add(cube(), lambert(0));
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  CHECK_THROWS_AS(scene.set_materials({boundary(1)}), Error);
  CHECK_THROWS_AS(scene.set_materials({boundary(1)}, {}), Error);
  scene.set_materials({boundary(0)}, {});
  Film film(context, {shot.settings});
  context.render(scene, film, {.samples = 256});
  CHECK(channel_agrees(film.image(), "G", std::exp(-1.0)));
}

DEVICE_TEST_CASE("A surface that is made null vanishes, also from a scene without media") {
  Shot shot;
  shot.scene.lights = {{.kind = Light::Kind::directional, .direction = {0, -1, 0}}};
  shot.add(level_square(50, 0), lambert(0.5F));
  shot.add(level_square(50, 1), lambert(0));
  shot.look({0, 3, 1}, {0, 0, 0}, 1);
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  scene.set_materials({lambert(0.5F), {.null_surface = true}});
  Film film(context, {shot.settings});
  context.render(scene, film, {.samples = 4});
  CHECK(channel_agrees(film.image(), "G", 0.5 / std::numbers::pi));
}

DEVICE_TEST_CASE("What a medium stops counts as alpha") {
  Shot shot = furnace();
  shot.settings.camera.fov = 0.1;
  shot.settings.transparent = true;
  Medium medium{.extinction = {0.5F, 0.5F, 0.5F}, .albedo = {GENERATE(0.0F, 0.5F), 0, 0}};
  if (GENERATE(false, true)) medium.extinction_grid = ramp();
  fill_cube(shot, medium, true);
  CHECK(mean_of(shot.image(device, 256), "A") == Approx(1 - std::exp(-1)).margin(0.015));
}

DEVICE_TEST_CASE("A sphere light shows its radiance, and lights a floor by its solid angle with little noise") {
  Shot shot;
  shot.scene.lights = {{.kind = Light::Kind::sphere, .intensity = {7, 7, 7}, .position = {0, 2, 0}, .radius = 1.5F}};
  shot.add(level_square(50, 0), lambert(0.5F));
  shot.look({4, 0.2, 0}, {0, 0, 0}, 0.01);
  const Image floor = shot.image(device, 256);
  CHECK(channel_agrees(floor, "G", 0.5 * 7 * 1.5 * 1.5 / 4));
  CHECK(mean_of(floor, "MeanVariance.G") < 1e-3);
  shot.look({9, 2, 0}, {0, 2, 0}, 1);
  CHECK(shot.mean(device, 4) == Approx(7));
}

}  // namespace warpath::test
