// Culled faces whose back lies in the plane of a surface that the camera must see, as where two rooms share a wall.
// A camera ray that restarted beyond such a back would pass that surface too, so traversal has to filter them.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

// Their ids, which may repeat. The search covers the triangles with at least 2^-14 of their mesh's area, up to 2^17 of
// them, in grouped_instances(). It needs the geometry's shells and `front_only`.
std::vector<std::uint32_t> find_coincident_backs(const CompiledGeometry& geometry,
                                                 std::span<const MaterialRecord> materials);

}  // namespace warpath
