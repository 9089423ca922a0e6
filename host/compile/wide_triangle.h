// A compiled triangle in double, for geometric tests that rounding must not decide.
#pragma once

#include <algorithm>

#include "bvh/math/geometry.h"
#include "host/scene/transform.h"

namespace warpath {

struct WideTriangle : std::array<Double3, 3> {
  Double3 edge(std::size_t from) const { return (*this)[(from + 1) % 3] - (*this)[from]; }

  // Twice as long as the area.
  Double3 scaled_normal() const { return cross(edge(2), edge(0)); }

  double longest_edge() const {
    return std::sqrt(std::max({dot(edge(0), edge(0)), dot(edge(1), edge(1)), dot(edge(2), edge(2))}));
  }

  // Not the centroid, which lies on the other diagonal of a parallelogram.
  Double3 inner_point() const { return (*this)[0] * 0.29 + (*this)[1] * 0.33 + (*this)[2] * 0.38; }

  // For a point in its plane. `normal` is its own, of any length.
  bool holds(const Double3& point, const Double3& normal) const {
    const auto is_within = [&](std::size_t i) { return dot(cross(edge(i), point - (*this)[i]), normal) >= 0; };
    return is_within(0) && is_within(1) && is_within(2);
  }

  // The largest absolute coordinate.
  double magnitude() const {
    double most = 0;
    for (const Double3& corner : *this) {
      most = std::max({most, std::abs(corner[0]), std::abs(corner[1]), std::abs(corner[2])});
    }
    return most;
  }
};

inline Double3 widen(Vec3 point) { return {point.x, point.y, point.z}; }
inline WideTriangle widen(const Triangle& corners) { return {{widen(corners.a), widen(corners.b), widen(corners.c)}}; }

inline Triangle placed(const Triangle& corners, const Placement& placement) {
  return {placement.point_to_world(corners.a), placement.point_to_world(corners.b),
          placement.point_to_world(corners.c)};
}

// Keeps its front, even if the placement mirrors it.
inline Triangle placed_facing(const Triangle& corners, const Placement& placement) {
  Triangle triangle = placed(corners, placement);
  const Matrix3& matrix = placement.to_world;
  if (dot(matrix.x, cross(matrix.y, matrix.z)) < 0) std::swap(triangle.b, triangle.c);
  return triangle;
}

// The geometric mean of its three stretches.
inline double mean_scale(const Placement& placement) {
  const Matrix3& matrix = placement.to_world;
  return std::cbrt(std::abs(dot(widen(matrix.x), cross(widen(matrix.y), widen(matrix.z)))));
}

inline Box widened_by(const Box& box, float margin) { return {box.lower - splat(margin), box.upper + splat(margin)}; }

// Touching counts.
inline bool intersect(const Box& a, const Box& b) { return !Box{max(a.lower, b.lower), min(a.upper, b.upper)}.empty(); }

}  // namespace warpath
