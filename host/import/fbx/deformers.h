// The blend shapes and the skin of an FBX geometry, evaluated for its control points in the pose that the file holds.
#pragma once

#include <map>
#include <vector>

#include "host/import/fbx/document.h"

namespace warpath::import::fbx {

// In the geometry's space. Each array has an item for every control point.
struct ControlPoints {
  std::vector<Double3> positions;       // in metres
  std::vector<Double3> normal_offsets;  // empty unless a blend shape has a weight
};

// With the blend shapes applied, in-between shapes too.
ControlPoints read_control_points(const Object& geometry, double metres_per_unit);

struct Skeleton {
  const std::map<const Object*, Transform>& models;  // each to world space
  double metres_per_unit;
};

// For each of `count` control points, the map from the space of the geometry's model to the world: by linear blending,
// by dual quaternions, or by a mix of both, as the skin asks. A point that no bone moves gets `unmoved`.
std::vector<Transform> evaluate_skin(const Object& skin, std::size_t count, const Skeleton& skeleton,
                                     const Transform& unmoved);

}  // namespace warpath::import::fbx
