// Finding the surfaces that coincide with or enclose others, and marking them for the kernel.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

// Sets the triangles' `front_only` and `coplanar`, the geometry's shells, and the materials' roles among them. The
// triangles must have the flags of TriangleFlags::source_triangle(), and the materials no roles yet. `points` are
// the positions of the point, spot and area lights, relative to the scene's origin.
void mark_overlaps(CompiledGeometry& geometry, CompiledMaterials& materials, std::span<const Double3> points);

// The part of mark_overlaps() that is left to do for new materials with the same TriangleFlags.
void keep_overlaps(const CompiledMaterials& old, CompiledMaterials& materials);

}  // namespace warpath
