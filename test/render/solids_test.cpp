// Solids that touch, overlap or hold each other, and cameras within them.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "host/scene/transform.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;

// It passes half of the light in a unit of length.
Material drink(float ior) {
  Material material = glass(0, ior);
  material.attenuation_color = {0.5F, 0.5F, 0.5F};
  material.attenuation_distance = 1;
  return material;
}

double reflectance(double from, double to) { return std::pow((to - from) / (to + from), 2); }

// A stack of parallel boundaries and absorbing layers, met head on, with all its inner reflections.
struct Stack {
  double passed = 1;
  double reflected_back = 0;  // of light that comes from the far end

  Stack& boundary(double from, double to) {
    const double r = reflectance(from, to);
    const double series = 1 / (1 - r * reflected_back);
    passed *= (1 - r) * series;
    reflected_back = r + (1 - r) * (1 - r) * reflected_back * series;
    return *this;
  }

  Stack& layer(double transmittance) {
    passed *= transmittance;
    reflected_back *= transmittance * transmittance;
    return *this;
  }
};

// Looks head on through slabs at a lamp, along no axis.
struct Slabs : Shot {
  Transform turn = from_columns({0.8, 0.36, -0.48}, {0, 0.8, 0.6}, {0.6, -0.48, 0.64}, {});

  Slabs() {
    add(square(20), lamp(1), {turn * moved({0, 0, -4})});
    look(map_point(turn, {0.3, 0.1, 5}), map_point(turn, {0.3, 0.1, 0}), 0.2);
  }

  void slab(double near, double far, float half_side, const Material& material) {
    add(cube({half_side, half_side, static_cast<float>(near - far) / 2}), material,
        {turn * moved({0, 0, (near + far) / 2})});
  }
};

}  // namespace

DEVICE_TEST_CASE(
    "A drink that touches or overlaps its glass follows Beer's law, and Fresnel's for the ratio of indices") {
  const double overlap = GENERATE(0.0, 1e-6, 0.02);
  // The drink is the thicker and yields to the glass, or it is the thinner and fills the overlap.
  const float drink_side = GENERATE(2.0F, 0.15F);
  CAPTURE(overlap, drink_side);
  Slabs shot;
  shot.slab(0.7, 0.5, 2, glass(0, 2));
  shot.look(map_point(shot.turn, {0.05, 0.02, 5}), map_point(shot.turn, {0.05, 0.02, 0}), 0.2);
  shot.slab(0.5 + overlap, -0.5 - overlap, drink_side, drink(1.33F));
  shot.slab(-0.5, -0.7, 2, glass(0, 2));
  const double depth = drink_side == 2 ? 1 : 1 + 2 * overlap;
  const double expected =
      Stack().boundary(1, 2).boundary(2, 1.33).layer(std::pow(0.5, depth)).boundary(1.33, 2).boundary(2, 1).passed;
  CHECK(within_four_errors(shot.image(device, 2048), expected));
}

DEVICE_TEST_CASE("Ice or a bubble displaces the drink around it") {
  const float ior = GENERATE(1.31F, 1.0F);
  Slabs shot;
  shot.slab(1, -1, 2, drink(1.5F));
  shot.slab(0.25, -0.25, 1, glass(0, ior));
  const double part = std::pow(0.5, 0.75);
  const double expected =
      Stack().boundary(1, 1.5).layer(part).boundary(1.5, ior).boundary(ior, 1.5).layer(part).boundary(1.5, 1).passed;
  CHECK(within_four_errors(shot.image(device, 2048), expected));
}

DEVICE_TEST_CASE("Ice displaces its drink, however much more ice there is") {
  Slabs shot;
  shot.slab(0.5, -0.5, 0.5F, drink(1));
  Primitive ice;
  for (std::uint32_t piece = 0; piece < 9; ++piece) {
    const Primitive block = cube({0.4F, 0.4F, 0.25F});
    for (const Float3& at : block.positions)
      ice.positions.push_back({at[0] + 2 * static_cast<float>(piece), at[1], at[2]});
    for (const auto& at : block.triangles)
      ice.triangles.push_back({at[0] + 8 * piece, at[1] + 8 * piece, at[2] + 8 * piece});
  }
  shot.add(ice, glass(0, 1), {shot.turn});
  CHECK(within_four_errors(shot.image(device, 256), std::sqrt(0.5), 0.001));
}

TEST_CASE("A drink whose surface is split between two materials gets a warning") {
  Slabs shot;
  shot.slab(1.2, 1, 2, glass());
  Primitive sides = cube();
  Primitive top = sides;
  sides.triangles.resize(10);
  top.triangles.erase(top.triangles.begin(), top.triangles.begin() + 10);
  for (const Primitive& part : {sides, top}) shot.add(part, drink(1.33F), {shot.turn});
  CHECK(shot.render(cpu(), {.samples = 1}).warnings.at(0).find("one material") != std::string::npos);
}

DEVICE_TEST_CASE("A camera under an open surface of water sees through the water") {
  const float level = GENERATE(2.0F, -2.0F);
  Shot shot;
  shot.settings.camera.fov = 0.2;
  shot.add(level_square(20, level), drink(1.33F));
  shot.add(square(), lamp(1), {moved({0, 0, 3})});
  CHECK(shot.mean(device, 4) == Approx(level > 0 ? 0.25 : 1).epsilon(1e-4));
}

DEVICE_TEST_CASE("Clear solids that touch, overlap and nest vanish in the furnace, smooth or rough") {
  const float roughness = GENERATE(0.0F, 0.4F);
  Shot shot = furnace();
  shot.add(cube(), glass(roughness, 1.33F));
  shot.add(cube({0.5F, 0.5F, 0.2F}), glass(roughness, 1.8F), {moved({0, 0, 1.2})});
  shot.add(cube({0.4F, 0.4F, 0.4F}), glass(roughness, 1.5F), {moved({1, 0.2, 0})});
  shot.add(ball(2, false), glass(roughness, 1.1F), {moved({-0.2, 0, 0}, {0.5, 0.5, 0.5})});
  shot.look({3, 2, 5}, {}, 22);
  CHECK(within_four_errors(shot.image(device, 512), 1, roughness > 0 ? 0.015 : 0.002));
}

DEVICE_TEST_CASE("A solid within one of the same index does not show") {
  Shot shot;
  shot.lighting.sky_map = Bitmap{"", 2, 1, std::vector{1.0F, 1.0F, 1.0F, 1.0F, 5.0F, 5.0F, 5.0F, 1.0F}};
  shot.add(cube(), glass());
  shot.look({1, 0.5, 5}, {0.3, 0, 0}, 5);
  const double plain = shot.mean(device, 1024);
  shot.add(ball(1, false), glass(0.5F), {moved({}, {0.7, 0.7, 0.7})});
  CHECK(within_four_errors(shot.image(device, 256), plain, 0.002));
}

DEVICE_TEST_CASE("A camera within a solid sees through its medium") {
  Shot shot;
  shot.settings.camera.fov = 0.2;
  std::vector places{moved({}, {8, 8, 8})};
  if (GENERATE(false, true)) places.push_back(moved({30, 0, 0}, {-1, 2, 1}));
  shot.add(cube(), drink(1.33F), places);
  shot.add(square(), lamp(1), {moved({0, 0, 3})});
  CHECK(shot.mean(device, 4) == Approx(0.25).epsilon(1e-4));

  shot.add(cube({0.5F, 0.5F, 0.25F}), glass(0, 2), {moved({0, 0, 4})});
  const double through_glass = Stack().boundary(1.33, 2).boundary(2, 1.33).passed;
  CHECK(within_four_errors(shot.image(device, 1024), std::pow(0.5, 1.5) * through_glass, 0.002));
}

DEVICE_TEST_CASE("A solid gives its base colour once to light that crosses it, also within another") {
  Slabs shot;
  Material tinted = glass(0, 1);
  tinted.base_color = {0.25F, 0.25F, 0.25F};
  shot.slab(1, 0, 2, tinted);
  CHECK(shot.mean(device, 16) == Approx(0.25).epsilon(1e-4));
  shot.slab(1.1, 0.9, 2, glass(0, 1));
  CHECK(within_four_errors(shot.image(device, 512), 0.25));
}

}  // namespace warpath::test
