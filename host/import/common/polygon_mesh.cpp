#include "host/import/common/polygon_mesh.h"

#include <algorithm>
#include <utility>

#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>

#include "host/import/common/local_origin.h"
#include "host/import/common/reversed_copies.h"
#include "host/import/vertices.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

// Colours replace the grey of a default material, and multiply the colour of one that the file defines.
void apply_colors(PolygonMesh& part, Warnings& warnings) {
  std::vector<Float4>& colors = part.vertices.colors;
  if (is_all_black(colors) || !accepts_vertex_colors(part.material, warnings)) colors = std::vector<Float4>();
  if (colors.empty()) return;
  decode_srgb(colors);
  Material& material = part.material.material;
  const Float3 plain = part.material.defined ? Float3{1, 1, 1} : std::exchange(material.base_color, {1, 1, 1});
  if (std::ranges::find(colors, no_color) != colors.end()) {
    std::ranges::replace(colors, no_color, Float4{plain[0], plain[1], plain[2], 1});
    warnings.add_correction("vertices without a colour are no longer black");
  }
  if (std::ranges::any_of(colors, [](const Float4& color) { return color[3] < 1; })) {
    material.alpha_mode = AlphaMode::blend;
    warnings.add_correction("the alpha of vertex colours is read");
  }
}

}  // namespace

Scene build_scene(Model model, BitmapQueue& bitmaps, Warnings& warnings) {
  Scene scene;
  std::vector<PolygonMesh>& parts = model.parts;
  const auto finish_part = [&](PolygonMesh& part) {
    apply_colors(part, warnings);
    join_equal_vertices(part.vertices);
  };
  const auto finish_geometry = [&] {
    if (triangulate_copies_alike(parts)) warnings.add_correction("doubled polygons are cut into the same triangles");
    tbb::parallel_for_each(parts, finish_part);
  };
  tbb::parallel_invoke([&] { scene.bitmaps = bitmaps.decode(); }, finish_geometry);

  Mesh& mesh = scene.meshes.emplace_back(std::move(model.name));
  std::vector<ImportedMaterial> materials;
  materials.reserve(parts.size());
  mesh.primitives.reserve(parts.size());
  for (PolygonMesh& part : parts) {
    mesh.primitives.emplace_back(std::move(part.vertices)).material = materials.size();
    materials.push_back(std::move(part.material));
  }
  parts = std::vector<PolygonMesh>();
  scene.instances.push_back({0, translation_by(model.origin)});
  if (model.origin != Double3{}) warnings.add_correction(local_origin_correction);
  finish_materials(std::move(materials), scene, warnings);
  return scene;
}

}  // namespace warpath::import
