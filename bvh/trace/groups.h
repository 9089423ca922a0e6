// Visiting a Node8. Nothing is sorted: the children that a ray meets become bits in two words, a group of nodes and a
// group of leaf records, and the ray's octant fixes the order of the nodes. The bits are those described at Node8.
#pragma once

#include "bvh/trace/node_step.h"

namespace warpath::bvh {

// Slots are visited in the order of slot XOR octant. A node group has its hits moved so that the highest comes first.
struct Octant {
  // For permute_bytes(): orders the bytes, and so the slots along y and z.
  std::uint32_t byte_order;
  // In each byte, the two of the three hit bits that order its slots along x. Bits 3 and 4 undo `byte_order` in the
  // index of a bit.
  std::uint32_t bit_order;

  static WARPATH_FUNCTION Octant of(Vec3 direction) {
    const std::uint32_t flip = (direction.y < 0 ? 0U : 1U) | (direction.z < 0 ? 0U : 2U);
    return {keep_in_register(0x3210U ^ flip * 0x1111U),
            keep_in_register((direction.x < 0 ? 0xC0C0C0C0U : 0x60606060U) | flip << 3)};
  }
};

// Inner children of one node.
struct alignas(8) NodeGroup {
  Reference children;
  std::uint32_t bits;  // the hits still to visit, and Node8::inner_slots

  // A group of just that node, which in any octant counts as the last of its siblings.
  static WARPATH_FUNCTION NodeGroup of(Reference node) {
    return {node + node_at(rows_of<Node8>), Node8::inner_hit(0) | Node8::inner_slot(Node8::width - 1)};
  }

  WARPATH_FUNCTION bool empty() const { return (bits & Node8::inner_hit_bits) == 0; }

  WARPATH_FUNCTION Reference take(const Octant& octant) {
    const std::uint32_t hit = highest_bit(bits & Node8::inner_hit_bits);
    bits ^= 1U << hit;
    const std::uint32_t slot_bit = ((hit & 0b11001U) ^ octant.bit_order) % 32;
    return children - node_at(rows_of<Node8>) * count_bits((bits & Node8::inner_slot_bits) >> slot_bit);
  }
};

// Triangles or instances of one node.
struct LeafGroup {
  Reference children;
  std::uint32_t bits;  // Node8::records, less the hit bits of those that are missed or done

  WARPATH_FUNCTION bool empty() const { return (bits & Node8::record_hit_bits) == 0; }

  template <typename Record>
  WARPATH_FUNCTION Reference first() const {
    const std::uint32_t hits = bits & Node8::record_hit_bits;
    const std::uint32_t earlier = (hits - 1) & ~hits & Node8::record_hit_bits;
    return children + leaf_at(rows_of<Record> * count_bits(bits >> 4 & earlier));
  }

  WARPATH_FUNCTION void drop_first() { bits &= ((bits & Node8::record_hit_bits) - 1) | ~Node8::record_hit_bits; }
};

// The bits of both groups, whose children are the node's.
struct GroupBits {
  std::uint32_t nodes, leaves;
};

WARPATH_FUNCTION GroupBits visit(const Node8& node, const SlabRay& ray, const Octant& octant, float limit) {
  const GridRay grid(node, ray);
  std::uint32_t hits = 0;
#pragma unroll
  for (int slot = 0; slot < Node8::width; ++slot) {
    const std::uint32_t bits = Node8::inner_hit(slot) | (Node8::record_bits(slot, 2) & Node8::record_hit_bits);
    const Span span = grid.unclipped_span(node, slot, ray).clipped(limit);
    hits = with_bits_if_at_most(hits, bits, span.entry, span.exit);
  }
  return {(permute_bytes(hits & node.inner_hits, octant.byte_order) & octant.bit_order) | node.inner_slots,
          node.records & (hits | ~Node8::record_hit_bits)};
}

}  // namespace warpath::bvh
