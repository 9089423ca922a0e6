// The boxes of triangles, of their pieces and of instances.
//
// A ray that the triangle test accepts must not miss a box on the way, so boxes are padded for that test's rounding.
// The amounts passed the tests; they are not proved.
#pragma once

#include "bvh/build/fragments.h"

namespace warpath::bvh {

Box bounds(const Triangle& triangle);

// A Clipper's work for a triangle. The pieces are right to within rounding, which `padded` covers.
void clip_triangle(const Triangle& triangle, const Box& box, int axis, std::span<const float> planes,
                   std::span<Box> pieces);

// `box` bounds the triangle or a piece of it. The test's rounding grows with the whole triangle either way.
Box padded(const Box& box, const Triangle& triangle);

// A few boxes that together cover a tree, which must not be empty. Turned, they give a tighter bound than its root.
std::vector<Box> outline(const BinaryTree& tree);

// In world space, padded for the rounding of a ray's way into object space.
Box instance_bounds(std::span<const Box> outline, const Placement& placement);

}  // namespace warpath::bvh
