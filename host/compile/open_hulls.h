// Outline hulls that are no shells: those with openings, with cracks at hard edges, of several materials, or of a
// material that is also used for other things.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

// Their materials, which may repeat. A hull is made of culled primitives that are concave as a whole, and most of it
// faces a front close by. Materials with a `hull_bit` are skipped, and so are scenes of over 2^22 placed triangles.
std::vector<std::uint32_t> find_open_hulls(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials);

}  // namespace warpath
