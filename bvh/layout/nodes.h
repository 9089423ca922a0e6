// The inner nodes of each layout. A node whose size is a power of two is aligned to it.
#pragma once

#include "bvh/layout/reference.h"
#include "bvh/math/vector.h"

namespace warpath::bvh {

// Aila and Laine, "Understanding the Efficiency of Ray Traversal on GPUs" (2009): the boxes of both children.
struct alignas(16) Node2 {
  static constexpr int width = 2;
  static constexpr int max_leaf_size = max_leaf_triangles;

  // Per axis: the first child's lower and upper bound, then the second child's.
  Vec4 x, y, z;
  Reference first, second;
};
static_assert(sizeof(Node2) == 64);

// The grid on which the boxes of a node's children are quantised, with eight bits for each plane.
//
// The plane with byte q lies at origin + (quantum_bias + q) x quantum. The bias comes from the cheapest conversion of a
// byte to a float. Traversal's rounding error is proportional to the bias, so a stored plane lies at least
// quantum_margin outside the true one, and a quantum is never zero.
struct Grid {
  static constexpr float quantum_bias = 256;
  static constexpr float quantum_margin = 1.0F / 32;
  static constexpr int quantum_bits = 10;

  Vec3 origin;
  std::uint32_t quanta;

  // The three quanta overlap in one word, so that one shift unpacks each: the bits of the later ones become the low
  // bits of its mantissa.
  WARPATH_FUNCTION float quantum(int axis) const { return fabsf(bits_as<float>(quanta << (quantum_bits * axis))); }
};

// The children's planes along one axis. From the lowest byte: one child's lower and upper plane, then the next child's.
// An unused slot has lower 255 and upper 0.
template <int width>
struct Planes {
  std::uint32_t pairs[width / 2];
};

// Up to four children. They lie together, nodes first: child i is `children` + byte i of `offsets`. An unused slot has
// the offset of a used one.
struct alignas(16) Node4 : Grid {
  static constexpr int width = 4;
  static constexpr int max_leaf_size = max_leaf_triangles;

  Reference children;
  std::uint32_t offsets;
  Planes<width> x, y, z;
};
static_assert(sizeof(Node4) == 48);

// Up to eight children, after Ylitie, Karras and Laine, "Efficient Incoherent Ray Traversal on GPUs Through Compressed
// Wide BVHs" (2017). Bits 0, 1 and 2 of a slot's number say that its child lies towards the upper side along x, y and
// z.
//
// Inner children end at `children` and the records of leaves start there, both in the order of their slots, so counting
// bits finds each. In place of the paper's byte for each child there are three masks, with a byte for every two slots:
//
//   bit           7     6     5     4     3     2     1     0
//   inner_hits    odd   even  odd
//   inner_slots                                       odd   even
//   records       odd   odd   even  even  odd   odd   even  even
//
// A hit on a slot thus sets constant bits, those of `inner_hits` and the lower half of `records`, in one instruction.
// The odd slot is in `inner_hits` twice, so that a mask puts it before or after the even one.
struct alignas(16) Node8 : Grid {
  static constexpr int width = 8;
  static constexpr int max_leaf_size = 2;

  static constexpr std::uint32_t inner_hit_bits = 0xE0E0E0E0U;
  static constexpr std::uint32_t inner_slot_bits = 0x03030303U;
  static constexpr std::uint32_t record_hit_bits = 0x0F0F0F0FU;

  Reference children;  // encoded like a reference to a node
  std::uint32_t inner_hits;
  std::uint32_t inner_slots;
  std::uint32_t records;
  Planes<width> x, y, z;

  // The bits that one slot has in each mask.
  static WARPATH_FUNCTION constexpr std::uint32_t inner_hit(int slot) {
    return (slot % 2 == 0 ? 0x40U : 0xA0U) << (slot / 2 * 8);
  }
  static WARPATH_FUNCTION constexpr std::uint32_t inner_slot(int slot) { return 1U << (slot / 2 * 8 + slot % 2); }
  static WARPATH_FUNCTION constexpr std::uint32_t record_bits(int slot, int count) {
    return ((1U << count) - 1) * 0x11U << (slot / 2 * 8 + slot % 2 * 2);
  }
};
static_assert(sizeof(Node8) == 80);

}  // namespace warpath::bvh
