// Assigns the children of a Node8 to its slots, so that a fixed order for each octant is roughly front to back.
//
// Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs" (2017).
#pragma once

#include "bvh/build/collapse.h"

namespace warpath::bvh {

// The child in each of the eight slots, or no_index. Bits 0, 1 and 2 of a slot stand for the upper side along x, y and
// z. The assignment maximises the sum of the children's offsets towards their slots' corners.
Collapse::Children by_octant(const BinaryTree& tree, const Collapse::Children& children);

}  // namespace warpath::bvh
