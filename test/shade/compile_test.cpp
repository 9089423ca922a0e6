// Compiling runs on all cores, and its ids and tables still depend on the scene alone.
#include <algorithm>

#include <catch2/catch_test_macros.hpp>
#include <tbb/task_arena.h>

#include "test/shade/fixtures.h"

namespace warpath::test {
namespace {

constexpr std::uint32_t strip_length = 6000;
constexpr double far = 1 << 20;  // floats are an eighth apart there

bool is_sliver(std::uint32_t i) { return i % 1000 == 0; }

// Triangle i lies at y = i. Moved `far` along X, the slivers round to lines.
Primitive strip(std::uint32_t material) {
  Primitive primitive{.material = material};
  for (std::uint32_t i = 0; i < strip_length; ++i) {
    const auto y = static_cast<float>(i);
    primitive.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    primitive.positions.insert(primitive.positions.end(), {{0, y, 0}, {is_sliver(i) ? 0.01F : 1, y, 0}, {0, y, 1}});
    primitive.uvs[0].insert(primitive.uvs[0].end(), 3, {y, static_cast<float>(material)});
  }
  return primitive;
}

// A dark strip and a glowing one, far away, and then a dark one that has two instances.
Scene strips() {
  Scene scene{.meshes = {{.primitives = {strip(0), strip(1)}}, {.primitives = {strip(2)}}},
              .instances = {{.mesh = 0}, {.mesh = 1}, {.mesh = 1, .dynamic = true}},
              .materials = {{}, {.emission = {1, 1, 1}}, {}}};
  scene.instances[0].to_world.rows[0][3] = far;
  return scene;
}

TEST_CASE("ids put emitters first, follow the file, and skip triangles that rounding has flattened") {
  const CompiledGeometry geometry = compile_scene(strips(), {}).geometry;
  std::vector<Vec2> wanted;  // each id's y and material
  for (const float material : {1.0F, 0.0F, 2.0F}) {
    for (std::uint32_t i = 0; i < strip_length; ++i) {
      if (material == 2 || !is_sliver(i)) wanted.push_back({static_cast<float>(i), material});
    }
  }
  CHECK(geometry.emitter_count == strip_length - 6);
  REQUIRE(geometry.triangles.size() == wanted.size());

  std::uint32_t next_id = 0;
  std::size_t wrong = 0;
  for (const bvh::SourceMesh& mesh : geometry.meshes) {
    for (const bvh::SourceTriangle& triangle : mesh) {
      const auto [y, material] = wanted.at(next_id);
      const TriangleAttributes& attributes = geometry.triangles[next_id];
      const Vec2 uv = geometry.vertices.at(attributes.c).uv;
      wrong += static_cast<std::size_t>(triangle.id != next_id || triangle.corners.a.y != y || uv.x != y ||
                                        uv.y != material || static_cast<float>(attributes.material) != material);
      ++next_id;
    }
  }
  CHECK(next_id == wanted.size());
  CHECK(wrong == 0);
}

TEST_CASE("one thread and many make the same light tree, and fill all of it") {
  const Scene scene = strips();
  const auto nodes_with = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return compile_scene(scene, {}).lights.nodes; });
  };
  const std::vector<LightNode> alone = nodes_with(1);
  const std::vector<LightNode> shared = nodes_with(tbb::task_arena::automatic);
  CHECK(alone.size() == std::size_t{2} * (strip_length - 6 - 1));
  CHECK(std::ranges::all_of(alone, [](const LightNode& node) { return node.intensity > 0; }));
  CHECK(std::ranges::equal(std::as_bytes(std::span(alone)), std::as_bytes(std::span(shared))));
}

}  // namespace
}  // namespace warpath::test
