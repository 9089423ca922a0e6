// The boxes of a triangle's pieces and of a mesh, for the CPU's builders.
#pragma once

#include "bvh/build/fragments.h"
#include "bvh/build/triangle_boxes.h"

namespace warpath::bvh {

// The Clipper for triangles. The pieces are exact to within rounding, which `padded` covers.
void clip_triangle(const Triangle& triangle, const Box& box, int axis, std::span<const float> planes,
                   std::span<Box> pieces);

// A few boxes that together cover a tree, which must not be empty. Under a rotation they bound it more tightly than its
// root's box.
std::vector<Box> covering_boxes(const BinaryTree& tree);

}  // namespace warpath::bvh
