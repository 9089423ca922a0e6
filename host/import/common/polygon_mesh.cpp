#include "host/import/common/polygon_mesh.h"

#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>

#include "host/import/assimp/triangulate.h"
#include "host/import/common/vertex_colors.h"
#include "host/import/vertices.h"

namespace warpath::import {

Scene build_scene(std::string mesh_name, std::vector<PolygonMesh> parts, BitmapQueue& bitmaps, Warnings& warnings) {
  Scene scene;
  const auto finish_part = [&](PolygonMesh& part) {
    std::vector<Float4>& colors = part.vertices.colors;
    if (is_all_black(colors) || !accepts_vertex_colors(part.material, warnings)) colors = {};
    if (!colors.empty() && !part.material.defined) part.material.material.base_color = {1, 1, 1};
    decode_srgb(colors);
    join_equal_vertices(part.vertices);
  };
  const auto finish_geometry = [&] {
    assimp::triangulate(parts);
    tbb::parallel_for_each(parts, finish_part);
  };
  tbb::parallel_invoke([&] { scene.bitmaps = bitmaps.decode(); }, finish_geometry);

  Mesh& mesh = scene.meshes.emplace_back(std::move(mesh_name));
  std::vector<ImportedMaterial> materials;
  materials.reserve(parts.size());
  mesh.primitives.reserve(parts.size());
  for (PolygonMesh& part : parts) {
    mesh.primitives.emplace_back(std::move(part.vertices)).material = materials.size();
    materials.push_back(std::move(part.material));
  }
  parts = {};
  scene.instances.emplace_back();
  finish_materials(std::move(materials), scene, warnings);
  return scene;
}

}  // namespace warpath::import
