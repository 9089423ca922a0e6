// Shadow catchers and transparent glass.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/context.h>
#include <warpath/merge.h>

#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;

// An endless catcher under a sky of 1, seen at the origin from low down.
Shot catcher_shot(Material floor = lambert(0.5F)) {
  Shot shot = furnace();
  floor.shadow_catcher = true;
  shot.add(level_square(1000, 0), floor);
  shot.look({0, 0.5, 5}, {0, 0, 0}, 0.01);
  shot.settings.transparent = shot.settings.shadow_catcher = true;
  return shot;
}

// The camera looks squarely through a sheet or a slab, at a sky of 1.
Shot clear_glass_shot(const Material& material) {
  Shot shot = furnace();
  shot.add(material.solid ? cube({3, 3, 0.1F}) : square(3), material);
  shot.settings.transparent = shot.settings.transparent_glass = true;
  return shot;
}

}  // namespace

DEVICE_TEST_CASE("An open shadow catcher is exactly transparent, under any light") {
  Shot shot = catcher_shot(GENERATE(lambert(0.5F), metal(0.3F), metal(0)));
  const Shot lit = GENERATE(opaque_shot(), soft_matte_shot());
  shot.lighting = lit.lighting;
  shot.scene.lights = lit.scene.lights;
  shot.settings.clamp = 2;
  const Image image = shot.image(device, 16);
  CHECK(mean_of(image, "Catcher.coverage") == 1);
  CHECK(mean_of(image, "Catcher.lit") > 0);
  CHECK(mean_of(image, "A") == 0);
  CHECK(mean_radiance(image) == 0);
}

TEST_CASE("A specialised kernel keeps dispersive glass transparent", "[gpu]") {
  Material prism = glass();
  prism.dispersion = 1;
  const Shot shot = clear_glass_shot(prism);
  const DeviceChoice gpu = gpu_or_skip();
  const auto alpha = [&](Specialize specialize) {
    return mean_of(shot.render(gpu, {.samples = 256, .tuning = {.specialize = specialize}}).image, "A");
  };
  CHECK(alpha(Specialize::on) == alpha(Specialize::off));
  CHECK(alpha(Specialize::on) < 0.2);
}

DEVICE_TEST_CASE("The shadow of a black ball is its form factor") {
  Shot shot = catcher_shot();
  shot.add(ball(3, false), lambert(0), {moved({0, 2, 0})});
  const Image image = shot.image(device, 256);
  CHECK(mean_of(image, "A") == Approx(0.25).margin(0.006));  // (radius / distance)^2
  CHECK(mean_radiance(image) == 0);
}

DEVICE_TEST_CASE("An emitter over a shadow catcher casts no shadow of its own light") {
  Shot shot = catcher_shot();
  shot.lighting = {};
  shot.add(level_square(2, 1, false), lamp(3));
  const Image image = shot.image(device, 16);
  CHECK(mean_of(image, "Catcher.unshadowed") > 1);
  CHECK(mean_of(image, "A") < 1e-5);
}

DEVICE_TEST_CASE("A card that hides half of a large emitter casts half a shadow, under every strategy") {
  Shot shot = catcher_shot();
  shot.lighting = {};
  shot.add(level_square(2, 2, false), lamp(1));
  shot.add(level_square(2, 1), lambert(0), {moved({2, 0, 0})});
  shot.settings.sampling.strategy = GENERATE(Strategy::mis, Strategy::lights, Strategy::bsdf);
  CHECK(mean_of(shot.image(device, 256), "A") == Approx(0.5).margin(0.015));
}

DEVICE_TEST_CASE("A black medium casts a shadow by Beer's law, under every strategy") {
  Shot shot = catcher_shot();
  shot.lighting = {};
  shot.scene.lights = {{.kind = Light::Kind::directional, .direction = {0, -1, 0}, .angle = 0.5F}};
  shot.scene.media = {{.albedo = {0, 0, 0}, .box = moved({-9, 1, -9}, {18, 1, 18})}};
  shot.scene.camera_medium = 0;
  shot.settings.sampling.strategy = GENERATE(Strategy::mis, Strategy::lights, Strategy::bsdf);
  // The sun's rays are 1.6% longer than the vertical on average.
  CHECK(mean_of(shot.image(device, 1024), "A") == Approx(1 - std::exp(-1.016)).margin(0.02));
}

DEVICE_TEST_CASE("A shadow catcher lights the model as any floor does") {
  Shot shot = catcher_shot();
  shot.add(ball(1, true), lambert(0.8F), {moved({0, 1, 0})});
  shot.look({0, 1, 5}, {0, 1, 0}, 5);
  const Image caught = shot.image(device, 4);
  shot.settings.shadow_catcher = false;
  const Image plain = shot.image(device, 4);
  CHECK(pixel_hash(caught) == pixel_hash(plain));
  CHECK(mean_of(caught, "A") == 1);
  CHECK(!plain.provenance->settings.contains("shadow-catcher"));
  CHECK_THROWS_WITH(require_same_render(caught, plain, "a", "b"), Catch::Matchers::ContainsSubstring("shadow-catcher"));
}

DEVICE_TEST_CASE("Transparent glass takes what it transmits off alpha") {
  // Light that passes both faces without a reflection is 0.96^2. The rest shows the sky.
  const Image image = clear_glass_shot(glass()).image(device, 256);
  CHECK(mean_of(image, "A") == Approx(1 - 0.96 * 0.96).margin(0.005));
  CHECK(mean_radiance(image) == Approx(mean_of(image, "A")).margin(0.005));
  CHECK(mean_of(clear_glass_shot(glass(0.5F)).image(device, 4), "A") == 1);
}

DEVICE_TEST_CASE("Tinted or slightly rough glass over its own sky gives the opaque picture") {
  Material material = glass(GENERATE(0.0F, 0.2F));
  material.base_color = {1, 0.7F, 0.4F};
  material.solid = GENERATE(false, true);
  material.dispersion = GENERATE(0.0F, 0.3F);
  Shot shot = clear_glass_shot(material);
  shot.lighting.sky_map = Bitmap{"white", 4, 2, std::vector<float>(32, 1.0F)};  // so that light samples find it too
  const Image clear = shot.image(device, 128);
  shot.settings.transparent = shot.settings.transparent_glass = false;
  const Image opaque = shot.image(device, 128);
  CHECK(mean_of(clear, "A") < 0.9);
  for (const char* channel : {"R", "G", "B"})
    CHECK(mean_of(clear, channel) + 1 - mean_of(clear, "A") == Approx(mean_of(opaque, channel)).margin(0.015));
}

DEVICE_TEST_CASE("A shadow catcher is caught through transparent glass") {
  Shot shot = catcher_shot();
  shot.add(cube({0.05F, 0.01F, 0.05F}), glass(), {moved({0, 20, 0})});
  shot.look({0, 21, 0.01}, {0, 0, 0}, 0.01);
  CHECK(mean_of(shot.image(device, 4), "A") == 1);
  shot.settings.transparent_glass = true;
  const Image image = shot.image(device, 128);
  CHECK(mean_of(image, "Catcher.coverage") == Approx(0.96 * 0.96).margin(0.01));
  CHECK(mean_of(image, "A") == Approx(1 - 0.96 * 0.96).margin(0.01));
}

DEVICE_TEST_CASE("Refraction does not scale the alpha of a catcher or a sky that lies in the water") {
  const bool has_floor = GENERATE(true, false);
  Shot shot = has_floor ? catcher_shot() : furnace();
  shot.add(level_square(50, 0.2F), glass(0, 1.33F));
  shot.look({0, 5, 0.1}, {0, 0, 0}, 0.01);
  shot.settings.transparent = shot.settings.transparent_glass = true;
  for (const Scheduler scheduler : {Scheduler::persistent, Scheduler::exchange}) {
    const Image image = shot.render(device, {.samples = 256, .tuning = {.scheduler = scheduler}}).image;
    const double passed = has_floor ? mean_of(image, "Catcher.coverage") : 1 - mean_of(image, "A");
    CHECK(passed == Approx(0.98).margin(0.005));
  }
}

DEVICE_TEST_CASE("Glass is transparent to a camera inside one of two overlapping solids") {
  Shot shot = furnace();
  shot.add(cube({1, 1, 0.5F}), glass(0, 1.001F), {moved({0, 0, 0.5})});
  shot.add(cube({5, 5, 5}), glass(0, 1.002F), {moved({0, 0, -4.7})});
  shot.look({0, 0, 0.6}, {0, 0, -1}, 1);
  shot.settings.transparent = shot.settings.transparent_glass = true;
  CHECK(mean_of(shot.image(device, 16), "A") == Approx(0).margin(0.005));
}

DEVICE_TEST_CASE("Shards, crops, frames and pictures of a product shot have the same alpha") {
  Shot shot = product_shot();
  const Image whole = shot.image(device, 4);
  const std::vector<float>& alpha = whole.find("A")->values;

  Merger merger;
  for (const std::uint64_t shard : {1, 0})
    merger.add(shot.render(device, {.samples = 4, .shard = shard, .shards = 2, .keep_sums = true}).image, "part");
  const Image merged = std::move(merger).finish().image;
  CHECK(merged.find("A")->values == alpha);

  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, {shot.settings});
  context.render(scene, film, {.samples = 4});
  const Display display{0.5F, ToneMap::agx, 4000};
  CHECK(film.picture(0, display).texels == picture_of(whole, display).texels);
  const Frames frames = film.frames({.display = display});
  std::vector<std::uint8_t> rgba(4 * alpha.size());
  frames.at("rgba").copy_to_host(rgba.data());
  CHECK(rgba == picture_of(whole, display).texels);

  shot.settings.crop = Crop{3, 9, 7, 4};
  const Image part = shot.image(device, 4);
  for (std::uint32_t x = 0; x < 7; ++x) CHECK(value_at(part, "A", x, 2) == value_at(whole, "A", 3 + x, 11));
}

TEST_CASE("A shadow catcher and transparent glass need a transparent sky") {
  CHECK_THROWS_WITH(validate(Settings{.shadow_catcher = true}), Catch::Matchers::ContainsSubstring("needs"));
  CHECK_THROWS_WITH(validate(Settings{.transparent_glass = true}), Catch::Matchers::ContainsSubstring("needs"));
}

}  // namespace warpath::test
