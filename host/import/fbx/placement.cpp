#include "host/import/fbx/placement.h"

#include <numbers>

#include "host/import/fbx/quaternions.h"
#include "host/scene/transform.h"

namespace warpath::import::fbx {
namespace {

// The values of `InheritType`. Capitals stand for the parent's rotation and scale, and small letters for the child's.
constexpr double inherit_rrss = 0;  // RrSs: the parent's scale acts along the child's own axes
constexpr double inherit_rsrs = 1;  // RSrs: the plain product of the two matrices
constexpr double inherit_rrs = 2;   // Rrs: the parent's own scale is left out

Transform scaling(const Double3& scale) {
  return from_columns({scale[0], 0, 0}, {0, scale[1], 0}, {0, 0, scale[2]}, {});
}

// `order` is a value of `RotationOrder`, which names the axes in the order in which they turn.
std::array<std::size_t, 3> axes_of(double order) {
  constexpr std::array<std::array<std::size_t, 3>, 6> orders{
      {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
  return orders[order >= 0 && order < 6 ? static_cast<std::size_t>(order) : 0];
}

Transform euler_rotation(const Double3& degrees, double order = 0) {
  Transform rotation;
  for (const std::size_t axis : axes_of(order)) {
    const double angle = degrees[axis] * std::numbers::pi / 180;
    const std::size_t x = (axis + 1) % 3;
    const std::size_t y = (axis + 2) % 3;
    Transform turn;
    turn.rows[x][x] = turn.rows[y][y] = std::cos(angle);
    turn.rows[y][x] = std::sin(angle);
    turn.rows[x][y] = -std::sin(angle);
    rotation = turn * rotation;
  }
  return rotation;
}

// The inverse of euler_rotation(). In gimbal lock, the last angle makes up for whatever the first one is.
Double3 euler_angles(const Transform& rotation, double order) {
  const auto [i, j, k] = axes_of(order);
  const double sign = j == (i + 1) % 3 ? 1 : -1;
  const auto& m = rotation.rows;
  Double3 degrees{};
  degrees[i] = std::atan2(sign * m[k][j], m[k][k]) / degree;
  degrees[j] = std::atan2(-sign * m[k][i], std::hypot(m[k][j], m[k][k])) / degree;
  const Transform last = rotation * transposed(euler_rotation(degrees, order));
  degrees[k] = std::atan2(sign * last.rows[j][i], last.rows[i][i]) / degree;
  return degrees;
}

Transform local_rotation(const ModelTransform& model) {
  if (!model.is_rotation_active) return euler_rotation(model.angles);
  return model.pre_rotation * euler_rotation(model.angles, model.rotation_order) * transposed(model.post_rotation);
}

}  // namespace

ModelTransform::ModelTransform(const Object& model)
    : translation(model.vector("Lcl Translation")),
      angles(model.vector("Lcl Rotation")),
      scale(model.vector("Lcl Scaling", {1, 1, 1})),
      rotation_offset(model.vector("RotationOffset")),
      rotation_pivot(model.vector("RotationPivot")),
      scaling_offset(model.vector("ScalingOffset")),
      scaling_pivot(model.vector("ScalingPivot")),
      pre_rotation(euler_rotation(model.vector("PreRotation"))),
      post_rotation(euler_rotation(model.vector("PostRotation"))),
      rotation_order(model.number("RotationOrder", 0)),
      inherit_type(model.number("InheritType", inherit_rsrs)),
      is_rotation_active(model.number("RotationActive", 1) != 0 && model.number("RotationSpaceForLimitOnly", 0) == 0) {}

bool ModelTransform::inherits_plainly() const { return inherit_type != inherit_rrss && inherit_type != inherit_rrs; }

Placement place(const ModelTransform& model, const Placement& parent, double metres_per_unit) {
  const Transform rotation = local_rotation(model);
  const Double3& scale = model.scale;
  const Double3 scaled = model.scaling_offset + model.scaling_pivot - map_vector(scaling(scale), model.scaling_pivot);
  const Double3 translation = model.translation + model.rotation_offset + model.rotation_pivot +
                              map_vector(rotation, scaled - model.rotation_pivot);

  Placement own{parent.to_world * rotation * scaling(scale), parent.rotation * rotation, scale,
                translation * metres_per_unit, rotation};
  if (!model.inherits_plainly()) {
    Double3 kept = scale;
    for (std::size_t axis = 0; axis < 3 && model.inherit_type == inherit_rrs; ++axis) {
      if (parent.local_scale[axis] != 0) kept[axis] /= parent.local_scale[axis];
    }
    own.to_world = own.rotation * transposed(parent.rotation) * parent.to_world * scaling(kept);
  }
  own.to_world = from_columns(column(own.to_world, 0), column(own.to_world, 1), column(own.to_world, 2),
                              map_point(parent.to_world, own.local_translation));
  return own;
}

Double3 blend_rotations(const Double3& from, const Double3& to, bool adds, double share, double order) {
  const Transform start = euler_rotation(from, order);
  const Transform end = adds ? start * euler_rotation(to, order) : euler_rotation(to, order);
  return euler_angles(rotation_of(slerp(quaternion_of(start), quaternion_of(end), share)), order);
}

Transform geometric_transform(const Object& model, double metres_per_unit) {
  return translation_by(model.vector("GeometricTranslation") * metres_per_unit) *
         euler_rotation(model.vector("GeometricRotation")) * scaling(model.vector("GeometricScaling", {1, 1, 1}));
}

}  // namespace warpath::import::fbx
