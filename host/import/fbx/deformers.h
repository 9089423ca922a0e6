// The blend shapes and the skin of an FBX geometry, and its control points in the pose that the file holds.
#pragma once

#include <map>
#include <vector>

#include "host/import/fbx/document.h"

struct aiMesh;

namespace warpath::import::fbx {

// In the geometry's space. Each array has an item for every control point.
struct ControlPoints {
  std::vector<Double3> positions;       // in metres
  std::vector<Double3> normal_offsets;  // empty unless a blend shape has a weight
};

// The control point of each vertex of each of Assimp's meshes; nothing if they do not match the geometry.
std::vector<std::vector<std::uint32_t>> control_points_of(const std::vector<const aiMesh*>& meshes,
                                                          const Object& geometry, std::size_t count);

// Its shapes are keys at their `FullWeights`, with the undeformed mesh at 0. A percentage interpolates between two
// neighbours, or extrapolates from the two at an end.
struct BlendChannel {
  const Object* source;
  double percent;
  std::vector<const Object*> shapes;          // at least one, by rising percentage
  std::multimap<double, const Object*> keys;  // null for the undeformed mesh

  // One for each shape.
  std::vector<double> weights_at(double wanted) const;
};

std::vector<BlendChannel> read_channels(const Object& geometry);

// Its offsets, for each of `count` control points.
ControlPoints read_shape(const Object& shape, std::size_t count, double metres_per_unit);

// With the blend shapes applied, in-between shapes too.
ControlPoints read_control_points(const Object& geometry, double metres_per_unit);

struct Cluster {
  const Object* bone;
  Transform inverse_bind;  // from the space of the geometry's model to the bone's, as they were when the skin was bound
  std::vector<std::pair<std::size_t, double>> weights;  // by control point
};

// Without those that have no bone or no matrix.
std::vector<Cluster> read_clusters(const Object& skin, std::size_t count, double metres_per_unit);

bool has_dual_quaternions(const Object& skin);

struct Skeleton {
  const std::map<const Object*, Transform>& models;  // each to world space
  double metres_per_unit;
};

// For each of `count` control points, the map from the space of the geometry's model to the world: by linear blending,
// by dual quaternions, or by a mix of both, as the skin asks. A point that no bone moves gets `unmoved`.
std::vector<Transform> evaluate_skin(const Object& skin, std::size_t count, const Skeleton& skeleton,
                                     const Transform& unmoved);

}  // namespace warpath::import::fbx
