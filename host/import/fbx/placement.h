// Where an FBX model lies, by the rules of the FBX SDK, in double precision and in metres.
#pragma once

#include "host/import/fbx/document.h"

namespace warpath::import::fbx {

struct Placement {
  Transform to_world;
  Transform rotation;            // the product of its own and its ancestors' rotations
  Double3 local_scale{1, 1, 1};  // which a child may choose not to inherit
};

// Applies the model's pivots, offsets, rotation order and `InheritType`.
Placement place(const Object& model, const Placement& parent, double metres_per_unit);

// From the model's geometry to its own space. Its children do not inherit this.
Transform geometric_transform(const Object& model, double metres_per_unit);

}  // namespace warpath::import::fbx
