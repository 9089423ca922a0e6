// Rounding errors that a picture could show: on huge triangles, and at the seams between instances.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "host/scene/transform.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

// A ball of 2 cm and its shadow.
Shot on_floor(const Primitive& floor, const Transform& turn) {
  Shot shot{.lighting = {.sky_radiance = {0.3F, 0.3F, 0.3F}}, .settings = {.width = 24, .height = 24}};
  shot.add(floor, lambert(0.6F), {turn});
  shot.add(ball(2, true), lambert(0.8F), {turn * moved({0, 0.01, 0}, {0.01, 0.01, 0.01})});
  shot.scene.lights = {{.kind = Light::Kind::directional, .direction = narrow(map_vector(turn, {0.8, -0.6, 0}))}};
  shot.look(map_point(turn, {0, 0.06, 0.04}), {}, 35);
  return shot;
}

void require_alike(const Image& found, const Image& expected) {
  for (std::uint32_t pixel = 0; pixel < 24 * 24; ++pixel) {
    CAPTURE(pixel);
    REQUIRE(value_at(found, "G", pixel % 24, pixel / 24) ==
            Catch::Approx(value_at(expected, "G", pixel % 24, pixel / 24)).margin(0.03));
  }
}

}  // namespace

DEVICE_TEST_CASE("A small object on a floor of 200 km looks as it does on one of 2 m") {
  // Floats hold the corners of the sloping floor exactly.
  const Transform turn = GENERATE(Transform{}, from_columns({0.8, 0.6, 0}, {-0.6, 0.8, 0}, {0, 0, 1}, {}));
  const Primitive wedge{.triangles = {{0, 1, 2}}, .positions = {{-1e5F, 0, 6e4F}, {1.5e5F, 0, 7e4F}, {0, 0, -1e5F}}};
  const Image expected = on_floor(level_square(1, 0), turn).image(device, 128);
  const Image found = on_floor(GENERATE_COPY(level_square(1e5F, 0), wedge), turn).image(device, 128);
  require_alike(found, expected);
}

DEVICE_TEST_CASE("A huge floor may be instanced, or have far more triangles than what stands on it") {
  Primitive floor = level_square(1, 0);
  std::vector places{moved({}, {1e5, 1, 1e5}), moved({2e5, 0, 0}, {1e5, 1, 1e5})};
  if (GENERATE(false, true)) {
    places.resize(1);
    floor.uvs[0].clear();
    const Primitive tile = floor;
    for (std::uint32_t i = 1; i < 1500; ++i) {
      for (const Float3& at : tile.positions) floor.positions.push_back({at[0] + 2 * static_cast<float>(i), 0, at[2]});
      for (const auto& at : tile.triangles) floor.triangles.push_back({at[0] + 4 * i, at[1] + 4 * i, at[2] + 4 * i});
    }
  }
  Shot shot = on_floor(level_square(1, 0), {});
  const Image expected = shot.image(device, 128);
  shot.scene.meshes[0].primitives[0] = floor;
  shot.scene.instances.erase(shot.scene.instances.begin());
  for (const Transform& place : places) shot.scene.instances.push_back({0, place});
  require_alike(shot.image(device, 128), expected);
}

DEVICE_TEST_CASE("A huge room that has been split keeps its textures and lets no light in") {
  Shot shot = furnace();
  shot.add(cube({3e4F, 2e4F, 1e4F}), lambert(0.9F), {moved({100, 2e4 - 0.5, 200})});
  shot.add(ball(1, false), lambert(0.5F), {moved({}, {0.01, 0.01, 0.01})});
  shot.settings.camera.fov = 120;
  CHECK(shot.mean(device, 256) == 0);

  Shot ramp;
  Texture texture = ramp.add({"", 2, 1, std::vector{0.0F, 0.0F, 0.0F, 1.0F, 1.0F, 1.0F, 1.0F, 1.0F}});
  texture.wrap_u = Wrap::clamp;
  ramp.add(square(1e5F), {.base_color_texture = texture, .unlit = true});
  ramp.add(ball(1, false), lambert(0.5F), {moved({}, {0.01, 0.01, 0.01})});
  ramp.look({2.5e4, 100, 5}, {2.5e4, 100, 0}, 5);
  CHECK(ramp.mean(device, 4) == Catch::Approx(0.75).epsilon(0.005));
}

DEVICE_TEST_CASE("A seam between instances is no wider than 2^-21 of its distance from the origin or the eye") {
  const double distance = GENERATE(1.0, 1000.0);
  const Transform turn =
      from_columns({0.8, 0.36, -0.48}, {0, 0.8, 0.6}, {0.6, -0.48, 0.64}, Double3{1, 0.7, 0.3} * distance);
  Shot shot = furnace();
  shot.add(square(), lambert(0), {turn * moved({-1, 0, 0}), turn * moved({1, 0, 0}, {-1, -1, 1})});
  const double bound = 0x1p-21 * (length(column(turn, 3)) + 2);
  shot.settings.camera = {.eye = map_point(turn, {0, 0.3, 1}),
                          .forward = map_vector(turn, {0, 0, -1}),
                          .up = map_vector(turn, {0, 1, 0}),
                          .orthographic_height = 20 * bound};
  CHECK(shot.mean(device, 256) < 1.0 / 20);
}

}  // namespace warpath::test
