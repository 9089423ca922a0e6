// Faults of geometry that show in a whole render, each with its right value.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <warpath/error.h>

#include "host/scene/transform.h"
#include "test/render/studio.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Catch::Approx;

// Radiance below the centre of a 2x2 lamp of radiance 1, one unit above a floor of albedo 0.5.
const double under_lamp = 0.5 * 4 / std::numbers::pi / std::numbers::sqrt2 * std::atan(1 / std::numbers::sqrt2);

Shot floor_under(const Primitive& lamp_shape, const std::vector<Transform>& places, const Primitive& floor) {
  Shot shot;
  shot.add(floor, lambert(0.5F));
  shot.add(lamp_shape, lamp(1), places);
  shot.look({0, 0.5, 0}, {0, 0, 0}, 0.5);
  return shot;
}

}  // namespace

DEVICE_TEST_CASE("A tilted sheet does not shadow itself at any scale or distance, flattened or instanced") {
  const auto [scale, away] =
      GENERATE(Catch::Generators::table<double, double>({{1e-4, 0}, {1e-2, 0}, {1, 0}, {1e2, 0}, {1e4, 0}, {1, 1e5}}));
  const bool instanced = GENERATE(false, true);
  CAPTURE(scale, away, instanced);
  const Double3 center{away, away, -away};
  const Transform tilted = from_columns(Double3{0.8, 0.36, 0.48} * scale, Double3{0, 0.8, -0.6} * scale,
                                        Double3{-0.6, 0.48, 0.64} * scale, center);
  Shot shot = furnace();
  Transform hidden = tilted;
  for (std::size_t axis = 0; axis < 3; ++axis) hidden.rows[axis][3] -= 50 * tilted.rows[axis][2];
  // Two triangles that are rounded far from the origin make a crease, and see each other.
  const Primitive sheet =
      away > 0 ? Primitive{.triangles = {{0, 1, 2}}, .positions = {{-2, -1, 0}, {2, -1, 0}, {0, 2, 0}}} : square();
  shot.add(sheet, lambert(0.5F), instanced ? std::vector{tilted, hidden} : std::vector{tilted});
  shot.look(center + Double3{0, 0, 5 * scale}, center, 8);
  CHECK(shot.mean(device, 256) == Approx(0.5).epsilon(1e-4));
}

DEVICE_TEST_CASE("No ray jumps the gap between glass and a black sheet just behind it") {
  Shot shot = furnace();
  shot.add(square(), glass(0, 1), {moved({0, 0, 4e-5})});
  shot.add(square(), lambert(0));
  shot.look({0.3, 0.2, 2}, {0, 0, 0}, 30);
  CHECK(shot.mean(device, 256) == 0);
}

DEVICE_TEST_CASE("No sky leaks into a closed mesh, at the origin or far from it, in any layout") {
  const double away = GENERATE(0.0, 2e5);
  const TreeLayout layout = GENERATE(TreeLayout::bvh2, TreeLayout::bvh4, TreeLayout::bvh8);
  Shot shot = furnace();
  shot.add(ball(2, false), lambert(0.9F), {moved({away, away, away}, {40, 40, 40})});
  shot.look({away, away, away}, {away, away, away - 1}, 150);
  shot.settings.width = shot.settings.height = 33;
  shot.settings.max_bounces = 0;
  CHECK(mean_radiance(shot.render(device, {.samples = 256, .tuning = {.layout = layout}}).image) == 0);
}

DEVICE_TEST_CASE("An area light matches its closed form, also when mirrored or instanced") {
  const double mirror = GENERATE(1.0, -1.0);
  const bool instanced = GENERATE(false, true);
  std::vector<Transform> places{moved({}, {mirror, 1, 1})};
  if (instanced) places.push_back(moved({0, -30, 0}, {2, 1, 3}));
  const Image image = floor_under(level_square(1, 1, false), places, level_square(20, 0)).image(device, 1024);
  CHECK(under_lamp == Approx(0.2771).epsilon(2e-4));
  CHECK(within_four_errors(image, under_lamp));
  CHECK_FALSE(within_four_errors(image, 1.01 * under_lamp));
}

DEVICE_TEST_CASE("Triangles of no area in the light and the floor change nothing") {
  Primitive lamp_shape = level_square(1, 1, false);
  Primitive floor = level_square(20, 0);
  for (Primitive* shape : {&lamp_shape, &floor}) {
    shape->uvs = {};
    shape->positions.push_back({0, shape->positions[0][1], 0});
    shape->triangles.insert(shape->triangles.begin(), {{0, 4, 2}, {4, 4, 4}, {1, 1, 3}});
  }
  const Shot shot = floor_under(lamp_shape, {{}}, floor);
  CHECK(Renderer(shot.scene, shot.lighting, device).triangles() == 4);
  CHECK(within_four_errors(shot.image(device, 1024), under_lamp));
}

DEVICE_TEST_CASE("A file with zero normals and a flat triangle renders right, and says what was wrong") {
  const ScratchFolder folder;
  folder.write("a.mtl", "newmtl grey\nKd 0.5 0.5 0.5\nillum 1\n");
  Shot shot = furnace();
  shot.scene =
      load_scene(folder.write("a.obj",
                              "mtllib a.mtl\nusemtl grey\nv -1 -1 0\nv 1 -1 0.5\nv 1 1 1\nv -1 1 0.5\nv 0 0 0.5\n"
                              "vn 0 0 0\nf 1//1 2//1 3//1 4//1\nf 1//1 5//1 3//1\n"));
  CHECK(shot.scene.warnings.size() == 2);
  CHECK(shot.mean(device, 64) == Approx(0.5).epsilon(1e-4));
}

DEVICE_TEST_CASE("Instances give the picture of their flattened copies") {
  const std::vector places{moved({-1.2, 0.5, 0}, {0.5, 0.5, 0.8}), moved({1.2, 0.5, 0}, {-0.7, 0.5, 0.3})};
  const std::vector lamps{moved({0, 2, 0}, {0.3, 0.1, 0.1}), moved({1, 2, 1}, {0.1, -0.1, 0.2})};
  Shot instanced;
  instanced.look({0, 1, 5}, {0, 0.5, 0}, 25);
  instanced.add(level_square(5, 0), lambert(0.6F));
  Shot flattened = instanced;
  instanced.add(ball(1, true), lambert(0.8F), places);
  instanced.add(ball(0, false), lamp(20), lamps);
  for (const Transform& place : places) flattened.add(ball(1, true), lambert(0.8F), {place});
  for (const Transform& place : lamps) flattened.add(ball(0, false), lamp(20), {place});
  CHECK(within_four_errors(instanced.image(device, 1024), flattened.mean(device, 8192), 1e-3));
}

DEVICE_TEST_CASE("A scene with no triangles shows its sky") { CHECK(furnace().mean(device, 3) == 1); }

DEVICE_TEST_CASE("Geometry takes at most 160 bytes a triangle") {
  Shot shot = furnace();
  Primitive terrain;
  constexpr std::uint32_t side = 80;
  for (std::uint32_t i = 0; i < side * side; ++i) {
    const std::uint32_t row = i / side;
    terrain.positions.push_back({static_cast<float>(i % side), static_cast<float>(i * i % 7), static_cast<float>(row)});
    terrain.normals.push_back({0, 1, 0});
    if (i % side > 0 && row > 0)
      terrain.triangles.insert(terrain.triangles.end(), {{i, i - 1, i - side}, {i - 1, i - side - 1, i - side}});
  }
  // The second shares no vertex, so it has the most attributes.
  const Primitive shape = GENERATE_COPY(terrain, ball(4, true));
  shot.add(shape, lambert(0.5F));
  const TreeLayout layout = GENERATE(TreeLayout::bvh2, TreeLayout::bvh4, TreeLayout::bvh8);
  const Rendering rendering =
      shot.render(device, {.samples = 1, .tuning = {.layout = layout, .builder = TreeBuilder::sbvh}});
  CHECK(rendering.geometry_bytes <= 160 * shape.triangles.size());
}

TEST_CASE("A scene built by hand is refused if it would lead outside its arrays") {
  Shot shot;
  shot.add(square(), lambert(0.5F));
  Primitive& shape = shot.scene.meshes[0].primitives[0];
  SECTION("vertex") { shape.triangles[0][1] = 4; }
  SECTION("attribute") { shape.normals.resize(3); }
  SECTION("position") { shape.positions[0][1] = std::nanf(""); }
  SECTION("material") { shape.material = 1; }
  SECTION("mesh") { shot.scene.instances[0].mesh = 1; }
  SECTION("transform") { shot.scene.instances[0].to_world = moved({}, {1, 0, 1}); }
  SECTION("distant instance") { shot.scene.instances.push_back({0, moved({1e20, 0, 0})}); }
  SECTION("bitmap") { shot.scene.materials[0].normal_texture = Texture{}; }
  CHECK_THROWS_AS(shot.image(cpu(), 1), Error);
}

}  // namespace warpath::test
