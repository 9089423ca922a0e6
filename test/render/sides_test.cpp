// Which surface a ray meets: culled backs, doubled faces, outline hulls, decals and the camera's clipping planes.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "host/scene/animation/rigid_groups.h"
#include "host/scene/transform.h"
#include "test/render/moving_shots.h"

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

DEVICE_TEST_CASE("A body is lit within a hull that is open, cracked, or of a material that has other uses") {
  Shot shot = furnace();
  shot.add(ball(2, false), culled(lambert(0.5F)), {tilted()});
  Primitive hull = reversed(ball(2, false));
  std::uint32_t material = 1;
  SECTION("open") {
    std::erase_if(hull.triangles, [&](const auto& corners) { return hull.positions[corners[0]][1] < -0.5F; });
  }
  SECTION("cracked") {
    Primitive faces;
    for (const auto& corners : hull.triangles) {
      const auto first = static_cast<std::uint32_t>(faces.positions.size());
      const auto at = [&](std::uint32_t i) { return widen(hull.positions[i]); };
      for (const std::uint32_t corner : corners) faces.positions.push_back(narrow(at(corner) + at(corners[0]) * 0.01));
      faces.triangles.push_back({first, first + 1, first + 2});
    }
    hull = faces;
  }
  SECTION("the body's material") { material = 0; }
  shot.add(hull, culled(lambert(0)), {tilted(1.05)});
  shot.scene.meshes[1].primitives[0].material = material;
  // A little less where the camera looks through a crack, and so passes no hull.
  CHECK(shot.mean(device, 16) == Approx(0.5).margin(0.1));
}

DEVICE_TEST_CASE("A single-sided card that is turned to a surface close beneath it does not shade that surface") {
  Shot shot = furnace();
  shot.add(square(), culled(lambert(0.5F)));
  shot.add(reversed(square()), culled(lambert(0)), {moved({0, 0, 0.1})});
  CHECK(shot.mean(device, 16) == Approx(0.5));

  // The two may share their material.
  shot.scene.meshes[1].primitives[0].material = 0;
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

DEVICE_TEST_CASE("A single-sided decal on a pane casts its shadow") {
  Material pane = glass(0, 1);
  pane.solid = false;
  Shot shot;
  shot.scene.lights = {{.kind = Light::Kind::directional, .direction = {0, 0, -1}}};
  shot.add(square(2), pane, {tilted()});
  shot.add(square(), culled(blended(lambert(0), 0.75F)), {tilted()});
  shot.add(square(), lambert(1), {moved({0, 0, -3})});
  shot.look({0, 0, -2}, {0, 0, -3}, 5);
  CHECK(within_four_errors(shot.image(device, 512), 0.25 / std::numbers::pi));
}

DEVICE_TEST_CASE("A decal lies over a wall with which it moves") {
  using Property = AnimationTrack::Property;
  Shot shot = furnace();
  shot.settings.time = 0.5;
  shot.add(square(30), shown(0.8F), {tilted()});
  attach_last(shot.scene, {.tracks = {spin_about_z(0.2), linear(Property::translation, {0, 0, 0}, {0, 0, 1})}});
  shot.add(square(), blended(shown(0), 0.75F), {tilted(0.7)});
  attach_last(shot.scene, {.parent = 0, .tracks = {linear(Property::scale, {1, 1, 1}, {1, 1, 1})}});
  for (const double side : {1, -1}) {
    shot.look({0, 0, 5 * side}, {}, 5);
    CHECK(within_four_errors(shot.image(device, 256), 0.2));
  }

  CHECK(rigid_groups(shot.scene) == std::vector<std::size_t>{1, 1});
  shot.scene.animation->nodes[1].tracks = {spin_about_z(0.1)};
  CHECK(rigid_groups(shot.scene) == std::vector<std::size_t>{1, 2});
}

DEVICE_TEST_CASE("A front in the plane of a culled back is seen, whatever their sizes and instances") {
  Shot shot = furnace();
  SECTION("sizes") {
    shot.add(square(), culled(shown(0.25F)), {tilted()});
    shot.add(reversed(square(1.7F)), culled(shown(0.25F)), {tilted()});
  }
  SECTION("one mesh, turned over") {
    shot.add(square(), culled(shown(0.25F)), {tilted(), tilted() * moved({}, {-1, 1, -1})});
  }
  SECTION("rooms that share a wall") {
    shot.add(reversed(cube({2, 2, 4})), culled(shown(0.25F)), {moved({0, 0, 4})});
    shot.add(reversed(cube({3, 3, 4})), culled(shown(0.75F)), {moved({0, 0, -4})});
  }
  CHECK(shot.mean(device, 16) == 0.25);
}

DEVICE_TEST_CASE("A face and its reversed copy may be in two meshes that are placed together") {
  Shot shot = furnace();
  shot.add(square(), shown(0.25F), {tilted(), tilted(1, {4, 0, 0})});
  shot.add(reversed(square()), shown(0.75F), {tilted(1, {4, 0, 0}), tilted()});
  CHECK(shot.mean(device, 16) == 0.25);
  shot.look({0, 0, -5}, {}, 5);
  CHECK(shot.mean(device, 16) == 0.75);
}

DEVICE_TEST_CASE("Culled backs, doubled faces and cards are found in meshes that move as one body") {
  Shot shot = furnace();
  shot.settings.time = 0.5;
  SECTION("a front in the plane of a culled back") {
    shot.add(square(), culled(shown(0.25F)), {tilted()});
    shot.add(reversed(square(1.7F)), culled(shown(0.75F)), {tilted()});
  }
  SECTION("a reversed copy") {
    shot.add(square(), shown(0.25F), {tilted()});
    shot.add(reversed(square()), shown(0.75F), {tilted()});
  }
  SECTION("a card") {
    shot.add(square(), culled(lambert(0.25F)));
    shot.add(reversed(square()), culled(lambert(0)), {moved({0, 0, 0.1})});
  }
  const std::uint32_t node = add_node(shot.scene, {.tracks = {spin_about_z(0.2)}});
  for (Instance& instance : shot.scene.instances) {
    instance.dynamic = true;
    instance.node = node;
  }
  CHECK(shot.mean(device, 16) == Approx(0.25));
}

DEVICE_TEST_CASE("A reversed copy that moves away leaves a face its back") {
  Shot shot = furnace();
  shot.settings.time = 1;
  shot.add(reversed(square()), shown(0.25F));
  shot.add(square(), shown(0.75F));
  attach_last(shot.scene, {.tracks = {linear(AnimationTrack::Property::translation, {0, 0, 0}, {9, 0, 0})}});
  CHECK(shot.mean(device, 16) == 0.25);
}

DEVICE_TEST_CASE("A single-sided room keeps its indirect light when it is seen from outside") {
  Shot shot;
  shot.scene.lights = {{.kind = Light::Kind::point, .position = {0, 0.5, 0.5}}};
  SECTION("closed, with a table") {
    shot.add(reversed(cube({2, 2, 1})), culled(lambert(0.8F)));
    shot.add(square(0.5F), lambert(0.5F));
  }
  SECTION("a floor and a low ceiling") {
    Primitive hall = square(10);
    hall.uvs[0].clear();
    for (std::size_t i = 0; i < 4; ++i) hall.positions.push_back({hall.positions[i][0], hall.positions[i][1], 1});
    for (const auto& corners : square().triangles)
      hall.triangles.push_back({corners[2] + 4, corners[1] + 4, corners[0] + 4});
    shot.add(hall, culled(lambert(0.8F)));
  }
  shot.settings.camera = {.eye = {0, 0, 0.9}, .orthographic_height = 0.5};
  const double inside = shot.mean(device, 64);
  shot.settings.camera.eye[2] = 1.1;
  CHECK(inside > 0);
  CHECK(shot.mean(device, 64) == Approx(inside).epsilon(0.02));
}

DEVICE_TEST_CASE("A decal lies over its wall from afar, on a fan, and on a blend of alpha 1") {
  Shot shot = furnace();
  shot.settings.camera = {.eye = {0, 0, 5}, .orthographic_height = 0.5};
  Primitive shape = square();
  Material wall = shown(0.8F);
  SECTION("afar") { shot.settings.camera.eye[2] = 2000; }
  SECTION("blend") { wall = blended(wall, 1); }
  SECTION("fan") {
    constexpr std::uint32_t sides = 500;
    shape = {};
    shape.positions.push_back({0, 0, 0});
    for (std::uint32_t i = 0; i < sides; ++i) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(i) / sides;
      shape.positions.push_back({std::cos(angle), std::sin(angle), 0});
      shape.triangles.push_back({0, i + 1, (i + 1) % sides + 1});
    }
  }
  shot.add(shape, wall, {tilted(2)});
  shot.add(shape, blended(shown(0), 0.75F), {tilted()});
  CHECK(within_four_errors(shot.image(device, 256), 0.2));
}

TEST_CASE("A scene with too much alpha to search for decals gets a warning") {
  Shot shot = furnace();
  std::vector<Transform> places(205);
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = moved({3 * static_cast<double>(i), 0, 0});
  shot.add(ball(3, false), blended(lambert(0.5F), 0.5F), places);
  CHECK(shot.render(cpu(), {.samples = 1}).warnings.at(0).find("decals") != std::string::npos);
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
