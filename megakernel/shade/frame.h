// Orthonormal frames, and directions within them.
#pragma once

#include "bvh/math/policy.h"

namespace warpath {

// Rows x, y and z are the axes: multiplying takes a direction into the frame, and `transposed_times` takes it out.
using Frame = Matrix3;

// Duff et al., "Building an Orthonormal Basis, Revisited" (2017).
template <typename Math>
WARPATH_FUNCTION Frame frame_around(Vec3 normal) {
  const float sign = normal.z < 0 ? -1.0F : 1.0F;
  const float a = -Math::reciprocal(sign + normal.z);
  const float b = normal.x * normal.y * a;
  return {{fmaf(sign * normal.x, normal.x * a, 1), sign * b, -sign * normal.x},
          {b, fmaf(normal.y, normal.y * a, sign), -normal.y},
          normal};
}

// The frame whose x is nearest to `tangent`. It is arbitrary if the tangent is zero or parallel to the normal.
template <typename Math>
WARPATH_FUNCTION Frame frame_along(Vec3 normal, Vec3 tangent) {
  const Vec3 flat = madd(normal, -dot(normal, tangent), tangent);
  if (!(dot(flat, flat) > 1e-8F * dot(tangent, tangent) + 1e-30F)) return frame_around<Math>(normal);
  const Vec3 x = normalize<Math>(flat);
  return {x, cross(normal, x), normal};
}

// Reflects `direction` about the unit `normal`. Both point away from the surface.
WARPATH_FUNCTION Vec3 reflect(Vec3 direction, Vec3 normal) {
  return madd(normal, 2 * dot(direction, normal), -direction);
}

// Samples the hemisphere with pdf z / pi.
template <typename Math>
WARPATH_FUNCTION Vec3 sample_cosine_hemisphere(Vec2 u) {
  const float radius = Math::sqrt(u.x);
  const Vec2 circle = Math::on_circle(u.y - 0.5F);
  return {radius * circle.x, radius * circle.y, Math::sqrt(1 - u.x)};
}

}  // namespace warpath
