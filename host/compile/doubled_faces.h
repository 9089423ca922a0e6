// Faces that are written twice, back to back, as ShapeNet and SketchUp do to give a surface two sides.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

// The ids of the triangles of `mesh` that are covered by reversed ones on the same corners. The two copies of a polygon
// may be triangulated differently. Solids are left out, and so are copies that no ray could tell apart.
std::vector<std::uint32_t> find_doubled_faces(const bvh::SourceMesh& mesh,
                                              std::span<const TriangleAttributes> triangles,
                                              std::span<const MaterialRecord> materials);

}  // namespace warpath
