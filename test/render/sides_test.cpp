// Which surface a ray meets: culled backs, doubled faces, outline hulls, decals and the camera's clipping planes.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "host/scene/transform.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;

Material shown(float value) { return {.base_color = {value, value, value}, .unlit = true}; }

Material culled(Material material) {
  material.cull_back_faces = true;
  return material;
}

Material blended(Material material, float alpha) {
  material.alpha = alpha;
  material.alpha_mode = AlphaMode::blend;
  return material;
}

// No axis lies in the plane of a square that this places, so that rounding separates surfaces that coincide.
Transform tilted(double scale = 1, const Double3& shift = {}) {
  const Transform turn = from_columns({0.8, 0.36, -0.48}, {0, 0.8, 0.6}, {0.6, -0.48, 0.64}, {0.01, 0.02, 0.03});
  return turn * moved(shift, {scale, scale, scale});
}

}  // namespace

DEVICE_TEST_CASE("The camera passes culled back faces at no bounce, and its layers show what lies beyond") {
  Shot shot;
  shot.settings.max_bounces = 0;
  shot.settings.layers = {Layer::depth, Layer::albedo};
  shot.settings.camera.fov = 0.1;
  shot.add(square(), culled(shown(0.5F)));
  shot.add(reversed(square()), culled(shown(1)), {moved({0, 0, 2}), moved({0, 0, 3}, {-1, 1, 1})});
  const Image image = shot.image(device, 4);
  CHECK(mean_radiance(image) == 0.5);
  CHECK(value_at(image, "Albedo.R", 4, 4) == 0.5);
  CHECK(value_at(image, "Z", 4, 4) == Approx(5).epsilon(1e-5));
  shot.scene.materials[1].cull_back_faces = false;
  CHECK(shot.mean(device, 4) == 1);
}

DEVICE_TEST_CASE("A single-sided room stays dark inside, and a culled back still casts its shadow") {
  Shot shot = furnace();
  shot.scene.lights = {{.kind = Light::Kind::directional, .direction = {0, 0, -1}}};
  SECTION("room") {
    shot.add(reversed(cube({9, 9, 9})), culled(lambert(0.8F)));
    shot.settings.camera.fov = 100;
  }
  SECTION("shadow") {
    shot.lighting = {};
    shot.add(square(), lambert(1));
    shot.add(reversed(square(3)), culled(lambert(0)), {moved({0, 0, 2})});
  }
  CHECK(shot.mean(device, 64) == 0);
}

DEVICE_TEST_CASE("A body is lit within its inside-out hull, which shows as an outline") {
  Shot shot = furnace();
  shot.scene.lights = {{.kind = Light::Kind::directional, .direction = {0, 0, -1}}};
  shot.add(cube(), culled(lambert(0.5F)));
  shot.add(reversed(cube({1.2F, 1.2F, 1.2F})), culled(GENERATE(lambert(0), shown(0))));
  CHECK(shot.mean(device, 16) == Approx(0.5 + 0.5 / std::numbers::pi).epsilon(1e-4));
  shot.settings.camera = {.eye = {1.1, 0, 5}, .orthographic_height = 0.1};
  CHECK(shot.mean(device, 16) == 0);

  // Passing this hull does not open the room around it.
  shot.add(reversed(cube({9, 9, 9})), culled(lambert(0.8F)));
  shot.settings.camera.eye[0] = 0;
  CHECK(shot.mean(device, 16) == 0);
}

DEVICE_TEST_CASE("A single-sided card that is turned to a surface close beneath it does not shade that surface") {
  Shot shot = furnace();
  shot.add(square(), lambert(0.5F));
  shot.add(reversed(square()), culled(lambert(0)), {moved({0, 0, 0.1})});
  CHECK(shot.mean(device, 16) == Approx(0.5));
}

DEVICE_TEST_CASE("A face with a reversed copy shows each side's material, however the copy is triangulated") {
  Primitive back = reversed(square());
  if (GENERATE(false, true)) back.triangles = {{3, 2, 1}, {3, 1, 0}};
  const bool culls = GENERATE(false, true);
  Shot shot = furnace();
  shot.add(square(), culls ? culled(shown(0.25F)) : shown(0.25F), {tilted()});
  shot.add(back, culls ? culled(shown(0.75F)) : shown(0.75F), {tilted()});
  // Each axis of the triangle test has its own handedness.
  for (const Double3& eye : {Double3{1, 1, 5}, {5, -1, 1}, {1, -5, 1}}) {
    shot.look(eye, {}, 5);
    CHECK(shot.mean(device, 16) == 0.25);
    shot.look(eye * -1, {}, 5);
    CHECK(shot.mean(device, 16) == 0.75);
  }
}

DEVICE_TEST_CASE("A doubled pane counts once, with alpha or as glass") {
  Material tinted = glass(0, 1);
  tinted.solid = false;
  tinted.base_color = {0.5F, 0.5F, 0.5F};
  const Material material = GENERATE_COPY(blended(lambert(0), 0.5F), tinted);
  Shot shot = furnace();
  for (const Primitive& shape : {square(), reversed(square())}) shot.add(shape, material, {tilted()});
  CHECK(within_four_errors(shot.image(device, 512), 0.5));

  shot.lighting = {};
  shot.scene.lights = {{.kind = Light::Kind::directional, .direction = {0, 0, -1}}};
  shot.add(square(), lambert(1), {moved({0, 0, -3})});
  shot.look({0, 0, -2}, {0, 0, -3}, 5);
  CHECK(within_four_errors(shot.image(device, 512), 0.5 / std::numbers::pi));
}

DEVICE_TEST_CASE("A flat mesh whose triangles face both ways keeps both sides of each") {
  Primitive sheet;
  for (std::uint32_t i = 0; i < 49; ++i) {
    const std::uint32_t row = i / 7;
    sheet.positions.push_back({static_cast<float>(i % 7) - 3, static_cast<float>(row) - 3, 0});
    if (i % 7 < 6 && row < 6) sheet.triangles.insert(sheet.triangles.end(), {{i, i + 1, i + 8}, {i, i + 7, i + 8}});
  }
  Material material = lamp(0.5F);
  material.double_sided = true;
  Shot shot = furnace();
  shot.add(sheet, material);
  shot.settings.camera.fov = 40;
  CHECK(shot.mean(device, 16) == 0.5);
}

DEVICE_TEST_CASE("A decal in its wall's plane lies over the wall, and casts no shadow on it") {
  const float alpha = GENERATE(1.0F, 0.25F);
  const bool instanced = GENERATE(false, true);
  Shot shot = furnace();
  shot.add(square(30), lambert(0.8F), {tilted()});
  std::vector places{tilted(0.7)};
  if (instanced) places.push_back(tilted(0.7, {5, 0, 0}));
  shot.add(square(), blended(lambert(0.2F), alpha), places);
  for (const double side : {1, -1}) {
    shot.look({0, 0, 5 * side}, {}, 5);
    CHECK(within_four_errors(shot.image(device, 256), alpha * 0.2 + (1 - alpha) * 0.8));
  }
  shot.scene.materials[1].cull_back_faces = true;
  CHECK(shot.mean(device, 16) == Approx(0.8));
}

DEVICE_TEST_CASE("Clipping planes hide what lies outside them from the camera alone") {
  Shot shot = furnace();
  shot.settings.layers = {Layer::depth};
  shot.add(square(9), shown(0.25F), {moved({0, 0, 4})});
  shot.add(square(9), shown(0.5F));
  Camera& camera = shot.settings.camera;
  camera = GENERATE(Camera{.eye = {0, 0, 5}, .fov = 60}, Camera{.eye = {0, 0, 5}, .orthographic_height = 2});
  const float straight = value_at(shot.image(device, 4), "Z", 0, 0);

  // They are planes, not spheres, so the corners of the picture agree with its middle.
  camera.znear = 1.01;
  camera.zfar = 5.01;
  const Image between = shot.image(device, 4);
  CHECK(mean_radiance(between) == 0.5);
  CHECK(value_at(between, "Z", 0, 0) == Approx(5 * straight).epsilon(1e-5));
  camera.zfar = 4.99;
  CHECK(shot.mean(device, 4) == 1);

  camera.zfar = 5.01;
  shot.lighting = {};
  shot.scene.materials = {shown(0.25F), metal(0)};
  CHECK(shot.mean(device, 4) == Approx(0.25));
}

}  // namespace warpath::test
