// A scene as immutable flat arrays. Ids, flattening and light tables depend on the scene alone, never on a tree.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <warpath/device.h>
#include <warpath/settings.h>

#include "bvh/build/tree.h"
#include "megakernel/scene/scene_view.h"

namespace warpath {

// Mesh 0 holds, in world space, every mesh that is used once. If there are instances, instance 0 places it.
struct CompiledGeometry {
  std::vector<bvh::SourceMesh> meshes;
  std::vector<bvh::SourceInstance> instances;
  std::vector<TriangleAttributes> triangles;
  std::vector<Vertex> vertices;
  std::vector<VertexExtra> extras;
  std::uint32_t emitter_count = 0;  // the triangles with lower ids emit
};

struct CompiledMaterials {
  std::vector<MaterialRecord> records;
  std::vector<AlbedoTable> tables;
  std::vector<TextureRecord> textures;
  std::vector<std::uint8_t> texels;
};

struct CompiledLights {
  std::vector<LightNode> nodes;
  std::vector<PunctualLight> punctual;
  std::vector<Emitter> emitters;
  std::vector<InstanceLights> instances;
  std::vector<DirectionalLight> directional;
  LightReference root{};
  bool has_tree = false;
};

struct CompiledSky {
  Vec3 scale{};
  std::vector<Vec4> texels;
  std::vector<float> row_cumulative;
  std::vector<float> cumulative;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  float rotation = 0;
};

struct CompiledScene {
  CompiledGeometry geometry;
  CompiledMaterials materials;
  CompiledLights lights;
  CompiledSky sky;
  Features features = 0;
  bool rays_find_light = false;
  std::vector<std::string> warnings;

  // All but the tree. `place` takes each array, and gives the address at which the device will find it.
  template <typename Place>
  SceneView view(const Place& place) const;

  SceneView host_view() const;
};

// Throws if an index of the scene is out of range or a position is not finite.
CompiledScene compile_scene(const Scene& scene, const Lighting& lighting);

// `builder` is not `automatic`.
bvh::Tree build_tree(const CompiledScene& scene, TreeLayout layout, TreeBuilder builder);

// For the 256 values of a byte.
std::span<const float> srgb_to_linear();

template <typename Place>
SceneView CompiledScene::view(const Place& place) const {
  const auto at = [&](const auto& array) { return array.empty() ? nullptr : place(std::span(array)); };
  const bool has_directional = !lights.directional.empty();
  const bool has_map = !sky.texels.empty();
  const float share = 1.0F / static_cast<float>(max(int{lights.has_tree} + int{has_map} + int{has_directional}, 1));
  return {.triangles = at(geometry.triangles),
          .vertices = at(geometry.vertices),
          .extras = at(geometry.extras),
          .materials = at(materials.records),
          .tables = at(materials.tables),
          .textures = {at(materials.textures), at(materials.texels), at(srgb_to_linear())},
          .lights = {at(lights.nodes), at(lights.punctual), at(lights.emitters), at(lights.instances),
                     at(lights.directional), static_cast<std::uint32_t>(lights.directional.size()), lights.root,
                     lights.has_tree ? share : 0, has_map ? share : 0, has_directional ? share : 0},
          .sky = {sky.scale, at(sky.texels), at(sky.row_cumulative), at(sky.cumulative), sky.width, sky.height,
                  sky.rotation},
          .rays_find_light = rays_find_light};
}

inline SceneView CompiledScene::host_view() const {
  return view([](auto array) { return array.data(); });
}

}  // namespace warpath
