#include "host/import/ply/textures.h"

#include <map>
#include <numeric>

namespace warpath::import::ply {
namespace {

template <typename Value>
std::vector<Value> gather(const std::vector<Value>& values, std::span<const std::uint32_t> indices) {
  std::vector<Value> gathered(values.empty() ? 0 : indices.size());
  for (std::size_t i = 0; i < gathered.size(); ++i) gathered[i] = values[indices[i]];
  return gathered;
}

// By texture. Faces with none are under `count`.
std::map<std::size_t, PolygonMesh> split(const PolygonMesh& mesh, std::span<const double> face_textures,
                                         std::size_t count) {
  std::map<std::size_t, PolygonMesh> parts;
  auto corner = mesh.corners.begin();
  for (std::size_t face = 0; face < mesh.face_sizes.size(); corner += mesh.face_sizes[face++]) {
    const double number = face < face_textures.size() ? face_textures[face] : -1;
    PolygonMesh& part =
        parts[number >= 0 && number < static_cast<double>(count) ? static_cast<std::size_t>(number) : count];
    part.face_sizes.push_back(mesh.face_sizes[face]);
    part.corners.insert(part.corners.end(), corner, corner + mesh.face_sizes[face]);
  }
  for (auto& [texture, part] : parts) {
    part.vertices.positions = gather(mesh.vertices.positions, part.corners);
    part.vertices.normals = gather(mesh.vertices.normals, part.corners);
    part.vertices.uvs[0] = gather(mesh.vertices.uvs[0], part.corners);
    part.vertices.colors = gather(mesh.vertices.colors, part.corners);
    std::iota(part.corners.begin(), part.corners.end(), 0);
  }
  return parts;
}

}  // namespace

std::vector<PolygonMesh> assign_textures(PolygonMesh mesh, std::span<const double> face_textures,
                                         const std::vector<std::string>& names, const std::filesystem::path& folder,
                                         BitmapQueue& bitmaps, Warnings& warnings) {
  std::map<std::size_t, PolygonMesh> by_texture;
  if (names.size() > 1 && !face_textures.empty()) {
    by_texture = split(mesh, face_textures, names.size());
    warnings.add_correction("each face of a PLY gets the texture that its texnumber names");
  } else {
    if (names.size() > 1) warnings.add("it has several textures and no texnumber, so all faces use the last texture");
    by_texture[names.empty() ? 0 : names.size() - 1] = std::move(mesh);
  }
  std::vector<PolygonMesh> parts;
  for (auto& [texture, part] : by_texture) {
    Material& material = parts.emplace_back(std::move(part)).material.material;
    if (texture == names.size() || names[texture].empty()) continue;
    if (const auto bitmap = bitmaps.add_file({folder}, names[texture])) {
      material.base_color = {1, 1, 1};
      material.base_color_texture = bitmaps.bind(*bitmap);
    }
  }
  return parts;
}

}  // namespace warpath::import::ply
