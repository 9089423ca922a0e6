// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013).
//
// Corners are moved and sheared so that the ray runs along +Z from the origin. A shared corner lands on the same point
// in every triangle, and the signs of the edge functions are exact, so no ray passes between two triangles.
#pragma once

#include "bvh/layout/view.h"

namespace warpath::bvh {

struct ShearedRay {
  Vec3 origin;  // with its axes permuted: z is the one along which the ray is longest
  Vec3 shear;
  std::uint32_t rows;  // bytes 0 to 2: what to add to a triangle's reference to reach each permuted axis

  template <typename Math>
  static WARPATH_FUNCTION ShearedRay of(Vec3 origin, Vec3 direction) {
    const Vec3 size = abs(direction);
    const bool along_x = size.x > size.y && size.x > size.z;
    const bool along_y = !along_x && size.y > size.z;
    // The longest axis changes places with z.
    const auto permute = [&](Vec3 v) {
      return Vec3{along_x ? v.z : v.x, along_y ? v.z : v.y, along_x ? v.x : along_y ? v.y : v.z};
    };
    const Vec3 permuted = permute(direction);
    const float scale = Math::reciprocal(permuted.z);
    return {permute(origin),
            {-permuted.x * scale, -permuted.y * scale, scale},
            node_at(along_x   ? 0x000102
                    : along_y ? 0x010200
                              : 0x020100)};
  }
};

// A triangle in the ray's sheared space.
struct Projection {
  Vec3 weights;  // of the corners a, b and c, not normalised
  Vec3 depths;
  std::uint32_t tag;

  WARPATH_FUNCTION bool covers_ray() const {
    // As integers, for which the GPU has three-way operations. An edge function that is zero is +0.
    const auto x = bits_as<std::int32_t>(weights.x);
    const auto y = bits_as<std::int32_t>(weights.y);
    const auto z = bits_as<std::int32_t>(weights.z);
    return max(x | y | z, -max(max(max(x, y), z), 0)) >= 0;
  }

  WARPATH_FUNCTION float total_weight() const { return weights.x + weights.y + weights.z; }
};

// The rows are in the order of the ray's axes.
WARPATH_FUNCTION Projection project(const TriangleRow& row_x, const TriangleRow& row_y, const TriangleRow& row_z,
                                    const ShearedRay& ray) {
  const Vec3 z = Vec3{row_z.a, row_z.b, row_z.c} - splat(ray.origin.z);
  const Vec3 x = madd(z, ray.shear.x, Vec3{row_x.a, row_x.b, row_x.c} - splat(ray.origin.x));
  const Vec3 y = madd(z, ray.shear.y, Vec3{row_y.a, row_y.b, row_y.c} - splat(ray.origin.y));
  return {accurate_cross(x, y), z, row_x.word ^ row_y.word ^ row_z.word};
}

WARPATH_FUNCTION Projection project(const View& tree, Reference triangle, const ShearedRay& ray) {
  const auto row_x = tree.leaf<TriangleRow>(add_byte<0>(triangle, ray.rows));
  const auto row_y = tree.leaf<TriangleRow>(add_byte<1>(triangle, ray.rows));
  const auto row_z = tree.leaf<TriangleRow>(add_byte<2>(triangle, ray.rows));
  return project(row_x, row_y, row_z, ray);
}

// NaN or infinite for a triangle seen edge on.
template <typename Math>
WARPATH_FUNCTION float distance_to(const Projection& triangle, const ShearedRay& ray) {
  return Math::divide(dot(triangle.weights, triangle.depths) * ray.shear.z, triangle.total_weight());
}

// Swapping two axes mirrors the triangle.
WARPATH_FUNCTION bool shows_front(const Projection& triangle, const ShearedRay& ray) {
  return ((triangle.total_weight() < 0) != (ray.shear.z < 0)) == (ray.rows == node_at(0x020100));
}

// The weights of the corners b and c.
template <typename Math>
WARPATH_FUNCTION Vec2 barycentrics(const Projection& triangle) {
  const float scale = Math::reciprocal(triangle.total_weight());
  return {triangle.weights.y * scale, triangle.weights.z * scale};
}

}  // namespace warpath::bvh
