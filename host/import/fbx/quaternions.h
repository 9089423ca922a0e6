// Assimp's quaternions in double precision, to and from the rotations of a Transform.
#pragma once

#include <assimp/types.h>

#include "host/scene/transform.h"

namespace warpath::import::fbx {

using Quaternion = aiQuaterniont<double>;

inline Quaternion quaternion_of(const Transform& rotation) {
  const auto& [x, y, z] = rotation.rows;
  return Quaternion(aiMatrix3x3t<double>(x[0], x[1], x[2], y[0], y[1], y[2], z[0], z[1], z[2]));
}

inline Transform rotation_of(Quaternion quaternion) {
  const aiMatrix3x3t<double> m = quaternion.Normalize().GetMatrix();
  return from_columns({m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}, {});
}

inline Quaternion slerp(const Quaternion& from, const Quaternion& to, double share) {
  Quaternion between;
  Quaternion::Interpolate(between, from, to, share);
  return between;
}

}  // namespace warpath::import::fbx
