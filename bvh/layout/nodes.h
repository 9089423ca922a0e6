// The inner nodes of each layout. Both take 64 bytes and are aligned to 64.
#pragma once

#include "bvh/layout/reference.h"
#include "bvh/math/vector.h"

namespace warpath::bvh {

// Aila and Laine, "Understanding the Efficiency of Ray Traversal on GPUs" (2009): the boxes of both children.
struct alignas(16) Node2 {
  static constexpr int width = 2;

  // Per axis: the first child's lower and upper bound, then the second child's.
  Vec4 x, y, z;
  Reference first, second;
};
static_assert(sizeof(Node2) == 64);

// Up to four children, with boxes quantised to eight bits. Byte i of each word below belongs to child i.
//
// The plane with byte q lies at origin + (quantum_bias + q) x quantum. The bias is what the cheapest conversion of a
// byte to a float adds. Traversal rounds three times at the size of the bias, by 1/256 of a quantum each, so a stored
// plane keeps quantum_margin from the true one, and `quantum` is never zero.
//
// The children lie together, nodes first: child i is `children` + its offset. An unused child has lower 255, upper 0
// and the offset of a used one.
struct alignas(16) Node4 {
  static constexpr int width = 4;
  static constexpr float quantum_bias = 65536;
  static constexpr float quantum_margin = 1.0F / 32;

  Vec3 origin;
  Reference children;
  Vec3 quantum;
  std::uint32_t offsets;
  std::uint32_t lower_x, upper_x, lower_y, upper_y;
  std::uint32_t lower_z, upper_z;
};
static_assert(sizeof(Node4) == 64);

}  // namespace warpath::bvh
