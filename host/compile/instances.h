// Placing meshes in the world, within the range of coordinates that traversal can handle.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

Placement placement_of(const Transform& map);

// These throw if a coordinate is not finite or exceeds bvh::max_coordinate.
void require_in_range(Vec3 point);
void require_in_range(const CompiledGeometry& geometry, const bvh::SourceInstance& instance);

// Fills `mesh_extents`, and checks the range of every instance.
void check_instances(CompiledGeometry& geometry);

// With one for mesh 0, also in a scene without instances.
std::vector<bvh::SourceInstance> all_instances(const CompiledGeometry& geometry);

}  // namespace warpath
