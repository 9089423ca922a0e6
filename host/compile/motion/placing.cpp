#include "host/compile/motion/placing.h"

#include "host/compile/instances.h"
#include "host/scene/transform.h"

namespace warpath {

Placement placement_in(const Pose& pose, const Instance& instance, const CompiledGeometry& geometry,
                       std::uint32_t index) {
  const std::optional<Transform> to_world = pose.to_world(instance);
  if (!to_world) return hidden_placement();
  const Placement placement = placement_of(relative_to(geometry.origin, *to_world));
  const Vec3 extent = geometry.mesh_extents[geometry.instances[index].mesh];
  const bool is_in_range =
      max_component(abs(placement.to_world) * extent + abs(placement.translation)) < hidden_distance;
  return is_in_range ? placement : hidden_placement();
}

}  // namespace warpath
