// A scene as flat arrays, in parts that can be replaced singly (see update_scene.h). Triangle ids, flattening and light
// tables depend on the scene alone, never on a tree.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <warpath/device.h>
#include <warpath/settings.h>

#include "bvh/build/tree.h"
#include "host/compile/source_ids.h"
#include "megakernel/scene/scene_view.h"

namespace warpath {

// The triangles of one primitive, which have consecutive ids.
struct TriangleRun {
  std::uint32_t first_id, end_id;
  std::uint32_t material;
};

// The triangles of one material in one mesh, if together they are closed.
struct Shell {
  std::uint32_t mesh, material;
  std::size_t first, end;  // in the mesh; other materials' triangles may lie between
  Box box;
  double volume;  // negative if it is inside out
};

// Mesh 0 holds, in world space, every flattened instance. If there are other instances, instance 0 places mesh 0.
struct CompiledGeometry {
  std::vector<bvh::SourceMesh> meshes;
  std::vector<bvh::SourceInstance> instances;
  std::vector<TriangleAttributes> triangles;
  std::vector<Vertex> vertices;
  std::vector<VertexExtra> extras;
  std::uint32_t emitter_count = 0;  // the triangles with lower ids emit
  bool has_normals = false;         // at any vertex

  Double3 origin{};                     // Scene::origin, from which all compiled positions are measured
  std::size_t collapsed_triangles = 0;  // dropped, because rounding to float left them no area
  bool is_refined = false;              // see huge_triangles.h

  bool has_doubled_faces = false;
  std::vector<Shell> shells;

  std::uint32_t distinct_triangles = 0;                    // a mesh counts once, however often it is flattened
  std::vector<TriangleRun> runs;                           // in the scene's order
  std::vector<Vec3> mesh_extents;                          // the largest absolute coordinates; empty without instances
  std::map<std::size_t, std::uint32_t> dynamic_instances;  // from an index in Scene::instances to one in `instances`

  // Of the instances that an animation moves or deforms, by their indices in `instances`. See rigid_groups().
  std::map<std::uint32_t, std::size_t> rigid_groups;

  // Null unless an animation poses the scene. A triangle's corners as the shutter opens, if its mesh deforms.
  std::function<std::optional<Triangle>(std::uint32_t id)> deformed_corners;

  // For the G-buffer's ids.
  std::vector<RunSource> run_sources;       // one for each of `runs`
  std::vector<std::uint32_t> instance_ids;  // one for each of `instances`
};

struct CompiledMaterials {
  std::vector<MaterialRecord> records;
  std::vector<AlbedoTable> tables;
  std::vector<TextureRecord> textures;
  std::vector<std::uint8_t> texels;
  std::vector<bool> used;  // by a primitive; the others have empty records
  Overlaps overlaps{};
  bool transmits_at_infinite_index = false;
};

struct CompiledSky;

struct CompiledLights {
  std::vector<LightNode> nodes;
  std::vector<PunctualLight> punctual;
  std::vector<Emitter> emitters;
  std::vector<InstanceLights> instances;
  std::vector<DirectionalLight> directional;
  LightReference root{};
  bool has_tree = false;
  std::vector<SizedLight> sized;
  std::vector<DirectionalLight> directional_and_sized;  // the bytes of both, as Lights::directional holds them

  // With no shares. Here and below, `place(span)` returns the address of an array on the device.
  template <typename Place>
  Lights view(const Place& place) const {
    const auto at = [&](const auto& array) { return array.empty() ? nullptr : place(std::span(array)); };
    return {.nodes = at(nodes),
            .punctual = at(punctual),
            .emitters = at(emitters),
            .instances = at(instances),
            .directional = at(directional_and_sized),
            .directional_count = static_cast<std::uint32_t>(directional.size()),
            .root = root,
            .sized_count = static_cast<std::uint32_t>(sized.size())};
  }

  // Each kind of light that there is, with the sky's map, is sampled equally often.
  void set_shares(const CompiledSky& sky, Lights& view) const;
};

struct CompiledSky {
  Vec3 scale{};
  std::vector<Vec4> texels;
  std::vector<float> row_cumulative;
  std::vector<float> cumulative;
  std::vector<std::uint32_t> row_guide, guide;
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  float rotation = 0;  // in turns
  std::vector<std::string> warnings;

  template <typename Place>
  Sky view(const Place& place) const {
    const auto at = [&](const auto& array) { return array.empty() ? nullptr : place(std::span(array)); };
    return {scale, at(texels), at(row_cumulative), at(cumulative), at(row_guide), at(guide), width, height, rotation};
  }
};

struct CompiledVolumes {
  std::vector<VolumeRecord> records;
  std::vector<float> values;
  std::uint32_t at_camera = no_volume;
  bool has_grids = false;
};

// The groups of arrays that a device uploads together.
enum class ScenePart { geometry, materials, textures, lights, sky, volumes };
inline constexpr std::size_t scene_parts = 6;

struct CompiledScene {
  CompiledGeometry geometry;
  CompiledMaterials materials;
  CompiledLights lights;
  CompiledSky sky;
  CompiledVolumes volumes;
  Features features = 0;
  bool rays_find_light = false;
  std::vector<std::uint32_t> material_ids;  // for the G-buffer
  std::vector<std::string> warnings;

  // For each ScenePart, how often its arrays have been replaced.
  std::array<std::uint64_t, scene_parts> versions{};

  // Everything but the tree. `place(part, array)` returns the address of the array on the device.
  template <typename Place>
  SceneView view(const Place& place) const;

  SceneView host_view() const;

  bool has_light() const { return rays_find_light || lights.has_tree || !lights.directional.empty(); }
};

// Throws if an index of the scene is out of range or a position is not finite.
CompiledScene compile_scene(const Scene& scene, const Lighting& lighting);

// `builder` is not `automatic`.
bvh::Tree build_tree(const CompiledScene& scene, TreeLayout layout, TreeBuilder builder);

// For the 256 values of a byte.
std::span<const float> srgb_to_linear();

template <typename Place>
SceneView CompiledScene::view(const Place& place) const {
  const auto at = [&](ScenePart part, const auto& array) {
    return array.empty() ? nullptr : place(part, std::span(array));
  };
  Lights all_lights = lights.view([&](auto array) { return place(ScenePart::lights, array); });
  lights.set_shares(sky, all_lights);
  return {.triangles = at(ScenePart::geometry, geometry.triangles),
          .vertices = at(ScenePart::geometry, geometry.vertices),
          .extras = at(ScenePart::geometry, geometry.extras),
          .materials = at(ScenePart::materials, materials.records),
          .tables = at(ScenePart::materials, materials.tables),
          .textures = {at(ScenePart::textures, materials.textures), at(ScenePart::textures, materials.texels),
                       at(ScenePart::textures, srgb_to_linear())},
          .lights = all_lights,
          .sky = sky.view([&](auto array) { return place(ScenePart::sky, array); }),
          .rays_find_light = rays_find_light,
          .overlaps = materials.overlaps,
          .volumes = {at(ScenePart::volumes, volumes.records), at(ScenePart::volumes, volumes.values),
                      volumes.at_camera, (features & feature::shadow_segments) != 0}};
}

inline SceneView CompiledScene::host_view() const {
  return view([](ScenePart, auto array) { return array.data(); });
}

}  // namespace warpath
