#include "host/compile/update_scene.h"

#include <algorithm>

#include <fmt/format.h>
#include <tbb/parallel_for_each.h>
#include <tbb/parallel_sort.h>

#include <warpath/error.h>

#include "host/compile/instances.h"
#include "host/compile/overlaps.h"
#include "host/compile/stages.h"
#include "host/compile/triangle_flags.h"
#include "host/compile/wide_triangle.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

void mark_replaced(CompiledScene& scene, ScenePart part) { ++scene.versions[static_cast<std::size_t>(part)]; }

// Gives the triangles the ids, order and flags that compile_geometry() would under these materials.
void renumber_triangles(CompiledGeometry& geometry, std::span<const MaterialRecord> materials) {
  std::vector<std::uint32_t> new_ids(geometry.triangles.size());
  std::vector<TriangleAttributes> triangles;
  triangles.reserve(new_ids.size());
  for (const bool emitters : {true, false}) {
    for (TriangleRun& run : geometry.runs) {
      if (TriangleFlags::of(materials[run.material]).emits != emitters) continue;
      const auto first = static_cast<std::uint32_t>(triangles.size());
      for (std::uint32_t id = run.first_id; id < run.end_id; ++id) {
        new_ids[id] = static_cast<std::uint32_t>(triangles.size());
        triangles.push_back(geometry.triangles[id]);
        triangles.back().front_only = triangles.back().coplanar = 0;
      }
      run = {first, static_cast<std::uint32_t>(triangles.size()), run.material};
    }
    if (emitters) geometry.emitter_count = static_cast<std::uint32_t>(triangles.size());
  }
  geometry.triangles = std::move(triangles);
  tbb::parallel_for_each(geometry.meshes, [&](bvh::SourceMesh& mesh) {
    for (bvh::SourceTriangle& triangle : mesh) {
      const std::uint32_t id = new_ids[triangle.id];
      triangle = TriangleFlags::of(materials[geometry.triangles[id].material]).source_triangle(triangle.corners, id);
    }
    tbb::parallel_sort(mesh, [](const auto& a, const auto& b) { return a.id < b.id; });
  });
}

}  // namespace

void replace_sky(CompiledScene& scene, const Lighting& lighting) {
  scene.sky = compile_sky(lighting);
  mark_replaced(scene, ScenePart::sky);
  summarise(scene);
}

void replace_lights(CompiledScene& scene, std::span<const Light> lights, float light_scale) {
  replace_lights(scene, compile_lights(lights, light_scale, scene));
}

void replace_lights(CompiledScene& scene, CompiledLights lights) {
  scene.lights = std::move(lights);
  mark_replaced(scene, ScenePart::lights);
  summarise(scene);
}

bool changes_triangles(const CompiledScene& scene, const CompiledMaterials& materials) {
  return !std::ranges::equal(scene.materials.records, materials.records, {}, TriangleFlags::of, TriangleFlags::of);
}

void replace_materials(CompiledScene& scene, CompiledMaterials materials, bool keep_textures) {
  if (changes_triangles(scene, materials)) {
    renumber_triangles(scene.geometry, materials.records);
    std::vector<Double3> points;
    points.reserve(scene.lights.punctual.size());
    for (const PunctualLight& light : scene.lights.punctual) points.push_back(widen(light.position));
    for (const SizedLight& light : scene.lights.sized) {
      if (!light.is_sun()) points.push_back(widen(light.center));
    }
    mark_overlaps(scene.geometry, materials, points);
    mark_replaced(scene, ScenePart::geometry);
  } else {
    keep_overlaps(scene.materials, materials);
  }
  if (keep_textures) {
    for (std::size_t i = 0; i < materials.textures.size(); ++i) {
      scene.materials.textures.at(i).to_u = materials.textures[i].to_u;
      scene.materials.textures.at(i).to_v = materials.textures[i].to_v;
    }
    materials.textures = std::move(scene.materials.textures);
    materials.texels = std::move(scene.materials.texels);
  } else {
    mark_replaced(scene, ScenePart::textures);
  }
  scene.materials = std::move(materials);
  mark_replaced(scene, ScenePart::materials);
  summarise(scene);
}

void replace_transforms(CompiledScene& scene, const std::map<std::size_t, Transform>& transforms) {
  CompiledGeometry& geometry = scene.geometry;
  std::vector<std::pair<std::uint32_t, Placement>> moves;
  for (const auto& [index, transform] : transforms) {
    const auto compiled = geometry.dynamic_instances.find(index);
    if (compiled == geometry.dynamic_instances.end())
      throw Error(fmt::format("the scene has no dynamic instance {}; mark it dynamic before compiling", index));
    if (!std::isnormal(determinant(transform)))
      throw Error(fmt::format("the scene's instance {} has a singular transform", index));
    moves.emplace_back(compiled->second, placement_of(relative_to(geometry.origin, transform)));
    require_in_range(geometry, {geometry.instances[compiled->second].mesh, moves.back().second});
  }
  for (const auto& [instance, placement] : moves) geometry.instances[instance].placement = placement;
}

}  // namespace warpath
