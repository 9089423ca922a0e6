// The boxes of triangles, of their pieces and of instances, on the CPU or the GPU.
//
// A ray that the triangle test accepts must not miss a box on the way, so boxes are padded for that test's rounding.
// The amounts passed the tests; they are not proved.
#pragma once

#include <span>

#include "bvh/math/geometry.h"

namespace warpath::bvh {

inline constexpr float extent_padding = 0x1p-19F;
inline constexpr float coordinate_padding = 0x1p-22F;
inline constexpr float transform_padding = 0x1p-18F;

// An instance's bounds are computed from at most this many boxes of its mesh.
inline constexpr std::uint32_t max_covering_boxes = 16;

WARPATH_FUNCTION Box merged(Box a, const Box& b) {
  a.grow(b);
  return a;
}

WARPATH_FUNCTION Box bounds(const Triangle& triangle) {
  return {min(min(triangle.a, triangle.b), triangle.c), max(max(triangle.a, triangle.b), triangle.c)};
}

WARPATH_FUNCTION Vec3 reach(const Box& box) { return max(abs(box.lower), abs(box.upper)); }

// The least normal float keeps a box of zeros from being flat, and its planes from depending on the signs of zeros.
WARPATH_FUNCTION Box widened(const Box& box, Vec3 amount) {
  const Vec3 padding = madd(reach(box), coordinate_padding, amount + splat(std::numeric_limits<float>::min()));
  return {box.lower - padding, box.upper + padding};
}

// `box` bounds the triangle or a piece of it. The test's rounding grows with the whole triangle either way.
WARPATH_FUNCTION Box padded(const Box& box, const Triangle& triangle) {
  return widened(box, splat(extent_padding * max_component(bounds(triangle).extent())));
}

// In world space, padded for the rounding in transforming a ray to object space.
WARPATH_FUNCTION Box instance_bounds(std::span<const Box> covering_boxes, const Placement& placement) {
  const Matrix3 stretch = abs(placement.to_world);
  Box object;
  Box turned;
  for (const Box& box : covering_boxes) {
    const Vec3 center = placement.to_world * box.center();
    const Vec3 radius = stretch * (box.extent() * 0.5F);
    object.grow(box);
    turned.grow({center - radius, center + radius});
  }
  // The rounding of to_object x point, seen from the world, grows with the matrix's condition.
  const Vec3 rounding = stretch * (abs(placement.to_object) * (stretch * reach(object)));
  return widened({turned.lower + placement.translation, turned.upper + placement.translation},
                 splat(transform_padding * max_component(rounding)));
}

// Where the line from `from` to the higher point `to` meets the plane, or the nearer end if it does not.
template <int axis>
WARPATH_FUNCTION Vec3 crossing(Vec3 from, Vec3 to, float plane) {
  Vec3 point = mix(from, to, saturate((plane - from[axis]) / (to[axis] - from[axis])));
  (axis == 0 ? point.x : axis == 1 ? point.y : point.z) = plane;
  return point;
}

// Cuts the part of the triangle in `box` at ascending planes, all strictly inside the box, and bounds the pieces. They
// are right to within rounding, which `padded` covers.
template <int axis>
WARPATH_FUNCTION void clip_across(const Triangle& triangle, const Box& box, std::span<const float> planes,
                                  std::span<Box> pieces) {
  Vec3 low = triangle.a;
  Vec3 middle = triangle.b;
  Vec3 high = triangle.c;
  if (middle[axis] < low[axis]) std::swap(low, middle);
  if (high[axis] < middle[axis]) std::swap(middle, high);
  if (middle[axis] < low[axis]) std::swap(low, middle);

  const auto section = [&](float plane) {
    const Vec3 a = crossing<axis>(low, high, plane);
    const Vec3 b = plane < middle[axis] ? crossing<axis>(low, middle, plane) : crossing<axis>(middle, high, plane);
    return Box{min(a, b), max(a, b)};
  };
  // Clamping, unlike intersecting, cannot lose a thin piece to rounding.
  const auto into_box = [&](Vec3 point) { return min(max(point, box.lower), box.upper); };

  // The box too is right only to within rounding, and if the triangle is nearly parallel to the planes, much of it may
  // lie in that last ulp.
  const Box outer = padded(box, triangle);
  Box start = section(outer.lower[axis]);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const Box end = section(i < planes.size() ? planes[i] : outer.upper[axis]);
    Box piece = merged(start, end);
    if (start.lower[axis] <= middle[axis] && middle[axis] <= end.lower[axis]) piece.grow(middle);
    if (end.lower[axis] >= high[axis]) piece.grow(high);
    pieces[i] = {into_box(piece.lower), into_box(piece.upper)};
    start = end;
  }
}

}  // namespace warpath::bvh
