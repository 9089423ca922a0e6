// Where an FBX model lies, by the rules of the FBX SDK, in double precision and in metres.
#pragma once

#include "host/import/fbx/document.h"

namespace warpath::import::fbx {

// The properties that place a model in its parent, in the file's units. A take may change the first three.
struct ModelTransform {
  explicit ModelTransform(const Object& model);

  // Whether its transform is the plain product of its parent's and its own.
  bool inherits_plainly() const;

  Double3 translation, angles, scale;
  Double3 rotation_offset, rotation_pivot, scaling_offset, scaling_pivot;
  Transform pre_rotation, post_rotation;
  double rotation_order, inherit_type;
  bool is_rotation_active;
};

struct Placement {
  Transform to_world;
  Transform rotation;            // the product of its own and its ancestors' rotations
  Double3 local_scale{1, 1, 1};  // which a child may choose not to inherit
  Double3 local_translation{};
  Transform local_rotation;
};

// Applies the model's pivots, offsets, rotation order and `InheritType`.
Placement place(const ModelTransform& model, const Placement& parent, double metres_per_unit);

// Euler angles in degrees, in that `RotationOrder`. The result lies `share` of the way along the arc from `from` to
// `to` or, if `adds`, to the product of the two.
Double3 blend_rotations(const Double3& from, const Double3& to, bool adds, double share, double order);

// From the model's geometry to its own space. Its children do not inherit this.
Transform geometric_transform(const Object& model, double metres_per_unit);

}  // namespace warpath::import::fbx
