// The textures of a PLY file, as MeshLab writes them: "comment TextureFile" lines, and a `texnumber` for each face.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "host/import/common/polygon_mesh.h"

namespace warpath::import::ply {

// Splits the mesh into a part for each texture that its faces use. `face_textures` holds indices into `names`, and may
// be empty. A face whose index is out of range has no texture.
std::vector<PolygonMesh> assign_textures(PolygonMesh mesh, std::span<const double> face_textures,
                                         const std::vector<std::string>& names, const std::filesystem::path& folder,
                                         BitmapQueue& bitmaps, Warnings& warnings);

}  // namespace warpath::import::ply
