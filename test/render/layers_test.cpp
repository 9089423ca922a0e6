// Coatings, thin films, dispersion, diffuse transmission and normal maps in whole renders.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;

// A plane whose normal map leans that many degrees towards +X.
void add_leaning_plane(Shot& shot, Material material, double degrees) {
  const auto texel = [](double value) { return static_cast<float>(0.5 + 0.5 * value); };
  const double angle = degrees * std::numbers::pi / 180;
  material.normal_texture =
      shot.add({"", 1, 1, std::vector{texel(std::sin(angle)), 0.5F, texel(std::cos(angle)), 1.0F}});
  Primitive plane = square(50);
  plane.normals.assign(4, {0, 0, 1});
  plane.tangents.assign(4, {1, 0, 0, 1});
  shot.add(plane, material);
}

}  // namespace

DEVICE_TEST_CASE("White layered materials vanish in the furnace, in every channel") {
  const Material plastic{.metallic = 0, .roughness = 0.5F};
  std::vector materials(6, plastic);
  materials[0].clearcoat = 1;
  materials[1].sheen_color = {1, 1, 1};
  materials[1].sheen_roughness = 0.3F;
  materials[2].iridescence = 1;
  materials[3].diffuse_transmission = 0.6F;
  materials[4] = materials[5] = glass();
  materials[4].dispersion = 5;
  materials[5].iridescence = 1;
  const std::size_t index = GENERATE(range(0U, 6U));
  CAPTURE(index);
  Shot shot = furnace();
  shot.add(cube(), materials[index]);
  shot.look({3, 2, 5}, {0, 0, 0}, 15);
  const Image image = shot.image(device, 2048);
  for (const char* channel : {"R", "G", "B"}) CHECK(mean_of(image, channel) == Approx(1).epsilon(0.012));
}

DEVICE_TEST_CASE("A clearcoat dims the emission beneath it by Fresnel's term, to the camera and as a light") {
  Material coated = lamp(1);
  coated.clearcoat = 1;
  Shot shot;
  shot.add(square(200), coated);
  for (const double cosine : {1.0, 0.2}) {
    shot.look({0, -5 * std::sqrt(1 - cosine * cosine), 5 * cosine}, {}, 0.1);
    CHECK(shot.mean(device, 4) == Approx(0.96 * (1 - std::pow(1 - cosine, 5))).epsilon(1e-3));
  }
  // The cosine-weighted mean of (1 - cos)^5 is 1/21.
  shot.add(square(0.1F), lambert(1), {moved({0, 0, 1})});
  shot.look({0, 0, 0.5}, {0, 0, 1}, 1);
  shot.settings.max_bounces = 1;
  CHECK(within_four_errors(shot.image(device, 1024), 0.96 * 20 / 21));
}

DEVICE_TEST_CASE("An index of 0 stands for infinity, and still transmits") {
  Shot shot;
  shot.add(square(), {.metallic = 0,
                      .roughness = 0,
                      .ior = GENERATE(0.0F, 1e6F),
                      .specular_color = {0.04F, 0.04F, 0.04F},
                      .transmission = 1});
  shot.add(square(), lamp(1), {moved({0, 0, -1})});
  CHECK(within_four_errors(shot.image(device, 1024), 0.96));
}

DEVICE_TEST_CASE("A normal-mapped plane follows the cosine law, does not light itself, and loses no light") {
  const double degrees = GENERATE(30.0, 60.0);
  Shot shot;
  add_leaning_plane(shot, lambert(0.5F), degrees);
  for (const float sine : {0.0F, 0.8F}) {
    const float cosine = std::sqrt(1 - sine * sine);
    shot.scene.lights = {{.kind = Light::Kind::directional, .direction = {-sine, 0, -cosine}}};
    const double expected = 0.5 / std::numbers::pi * std::cos(degrees * std::numbers::pi / 180 - std::asin(sine));
    CHECK(shot.mean(device, 64) == Approx(expected).epsilon(2e-3));
  }
  shot.scene.lights.clear();
  shot.lighting.sky_map = Bitmap{"", 1, 1, std::vector(4, 1.0F)};
  CHECK(within_four_errors(shot.image(device, 512), 0.5));

  Shot white = furnace();
  add_leaning_plane(white, {.metallic = 0, .roughness = 0.5F}, degrees);
  CHECK(within_four_errors(white.image(device, 512), 1, 0.02));
}

DEVICE_TEST_CASE("Diffuse transmission moves its share of the diffuse light to the far side, in its own colour") {
  Material leaf = lambert(0.8F);
  leaf.diffuse_transmission = 0.25F;
  leaf.diffuse_transmission_color = {0.2F, 0.6F, 1};
  Shot shot;
  shot.add(square(), leaf);
  const auto lit_from = [&](float side) {
    shot.scene.lights = {{.kind = Light::Kind::directional, .direction = {0.6F, 0, -0.8F * side}}};
    return shot.image(device, 4);
  };
  CHECK(mean_radiance(lit_from(1)) == Approx(0.75 * 0.8 * 0.8 / std::numbers::pi).epsilon(1e-3));
  CHECK(mean_of(lit_from(-1), "R") == Approx(0.25 * 0.2 * 0.8 / std::numbers::pi).epsilon(1e-3));
  CHECK(mean_of(lit_from(-1), "B") == Approx(0.25 * 0.8 / std::numbers::pi).epsilon(1e-3));
}

DEVICE_TEST_CASE("A dispersive slab shifts blue farther than red") {
  Material material = glass();
  material.dispersion = GENERATE(0.0F, 10.0F);
  Shot shot;
  shot.add(cube({20, 20, 0.5F}), material);
  // The lamp's edge lies where a ray at 60 degrees leaves the slab if its index is 1.53.
  const double edge = std::tan(std::asin(std::sqrt(0.75) / 1.53));
  shot.add(square(), lamp(1), {moved({edge - 1, 0, -0.501})});
  shot.look({-std::sqrt(3.0), 0, 1.5}, {0, 0, 0.5}, 0.01);
  const Image image = shot.image(device, 256);
  CHECK(mean_of(image, "R") < 0.02);
  CHECK((material.dispersion > 0 ? mean_of(image, "B") > 0.75 : mean_of(image, "B") < 0.02));
}

}  // namespace warpath::test
