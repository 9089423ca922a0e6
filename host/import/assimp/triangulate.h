// Polygon triangulation, by Assimp's post-processing step on meshes in memory.
#pragma once

#include <span>

#include "host/import/common/polygon_mesh.h"

namespace warpath::import::assimp {

// Fills each part's `vertices.triangles`, and frees its `corners` and `face_sizes`. A quad is split at its concave
// corner, if it has one, and a larger polygon by ear clipping.
//
// Checkpoints store a hash of the triangles, so their order and the order of their corners must not change.
void triangulate(std::span<PolygonMesh> parts);

}  // namespace warpath::import::assimp
