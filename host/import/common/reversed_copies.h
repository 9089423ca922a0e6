// Polygons that are written twice, back to back, to give a surface two sides. If such a polygon is warped, if only by
// the file's rounding, the two copies coincide only when they are cut into the same triangles.
#pragma once

#include <span>

#include "host/import/common/polygon_mesh.h"

namespace warpath::import {

// As assimp::triangulate(), but a reversed copy of a warped polygon gets that polygon's triangles, turned over, at the
// end of its part. Returns whether there was such a copy.
bool triangulate_copies_alike(std::span<PolygonMesh> parts);

}  // namespace warpath::import
