// Placing meshes in the world, within the range of coordinates that traversal can handle.
#pragma once

#include <optional>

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

// Instances of one group keep their places relative to each other, so they can be searched for overlaps. Static ones
// are in group 0. A dynamic one has none unless it is in CompiledGeometry::rigid_groups and is not hidden.
std::optional<std::size_t> group_of_instance(const CompiledGeometry& geometry, std::uint32_t index);

struct GroupedInstance : bvh::SourceInstance {
  std::size_t group;
};

// Those of all_instances() that have a group. The first places mesh 0.
std::vector<GroupedInstance> grouped_instances(const CompiledGeometry& geometry);

}  // namespace warpath
