// Rays, boxes, triangles and the placement of an instance.
#pragma once

#include "bvh/math/vector.h"

namespace warpath {

// The points origin + t x direction with 0 < t < limit. The direction need not have unit length.
struct Ray {
  Vec3 origin;
  Vec3 direction;
  float limit;
};

struct Box {
  Vec3 lower{infinity, infinity, infinity};
  Vec3 upper{-infinity, -infinity, -infinity};

  WARPATH_FUNCTION bool empty() const { return lower.x > upper.x || lower.y > upper.y || lower.z > upper.z; }
  WARPATH_FUNCTION Vec3 extent() const { return upper - lower; }
  WARPATH_FUNCTION Vec3 center() const { return (lower + upper) * 0.5F; }

  WARPATH_FUNCTION float half_area() const {
    const Vec3 size = extent();
    return fmaf(size.x, size.y, (size.x + size.y) * size.z);
  }

  WARPATH_FUNCTION void grow(const Box& other) {
    lower = min(lower, other.lower);
    upper = max(upper, other.upper);
  }

  WARPATH_FUNCTION void grow(Vec3 point) { grow(Box{point, point}); }
};

struct Triangle {
  Vec3 a, b, c;
};

// An instance's transform: world = to_world x object + translation. The inverse subtracts the translation first, which
// is exact for points near an instance that is far from the origin.
struct Placement {
  Matrix3 to_object;
  Vec3 translation;
  Matrix3 to_world;

  WARPATH_FUNCTION Vec3 point_to_object(Vec3 point) const { return to_object * (point - translation); }
  WARPATH_FUNCTION Vec3 point_to_world(Vec3 point) const { return to_world * point + translation; }
  WARPATH_FUNCTION Vec3 normal_to_world(Vec3 normal) const { return transposed_times(to_object, normal); }
};

}  // namespace warpath
