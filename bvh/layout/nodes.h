// The inner nodes of each layout. A node whose size is a power of two is aligned to it.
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

// Up to four children, with boxes quantised to eight bits.
//
// The plane with byte q lies at origin + (quantum_bias + q) x quantum. The bias is what the cheapest conversion of a
// byte to a float adds. Traversal rounds at the size of the bias, so a stored plane keeps quantum_margin from the true
// one, and a quantum is never zero.
//
// The children lie together, nodes first: child i is `children` + byte i of `offsets`. An unused child has lower 255,
// upper 0 and the offset of a used one.
struct alignas(16) Node4 {
  static constexpr int width = 4;
  static constexpr float quantum_bias = 256;
  static constexpr float quantum_margin = 1.0F / 32;
  static constexpr int quantum_bits = 10;

  // From the lowest byte: one child's lower and upper plane, then the next child's.
  struct Planes {
    std::uint32_t first_pair, second_pair;
  };

  Vec3 origin;
  Reference children;
  std::uint32_t quanta;
  std::uint32_t offsets;
  Planes x, y, z;

  // The three overlap in one word, so that a shift unpacks each: the bits of the later ones are the tail of its
  // mantissa.
  WARPATH_FUNCTION float quantum(int axis) const { return fabsf(bits_as<float>(quanta << (quantum_bits * axis))); }
};
static_assert(sizeof(Node4) == 48);

}  // namespace warpath::bvh
