// Visiting one inner node: test its children's boxes, push all that the ray hits except the nearest, and return that
// one.
//
// A box test may err only towards a hit, or the image would depend on the tree. The builders pad boxes for the
// rounding of positions, and `box_slack` covers the rounding of distances. Distances are compared as integers, which
// order as non-negative floats do and for which the GPU has three-way minima and maxima.
#pragma once

#include "bvh/layout/nodes.h"
#include "bvh/math/geometry.h"
#include "bvh/trace/stack.h"

namespace warpath::bvh {

inline constexpr std::int32_t box_slack = 64;            // ulps
inline constexpr float box_slack_factor = 1 + 0x1p-17F;  // at least as much

// For add_two_bytes(): these take a quantised lower and upper plane to the bit that counts 1 in a float of its bias.
inline constexpr std::uint32_t lower_plane = 0x00008000U;
inline constexpr std::uint32_t upper_plane = 0x80000000U;

struct SlabRay {
  Vec3 origin;
  Vec3 inverse;                          // of the direction; finite, so that no product is NaN
  std::uint32_t near_x, near_y, near_z;  // the plane by which the ray enters a box
  std::uint32_t far_x, far_y, far_z;

  template <typename Math>
  static WARPATH_FUNCTION SlabRay of(Vec3 origin, Vec3 direction) {
    const float least = max_component(abs(direction)) * 0x1p-40F;
    const auto invert = [&](float d) { return Math::reciprocal(copysignf(max(fabsf(d), least), d)); };
    const Vec3 inverse{invert(direction.x), invert(direction.y), invert(direction.z)};
    const auto near = [](float d) { return keep_in_register(d < 0 ? upper_plane : lower_plane); };
    const auto far = [](float d) { return keep_in_register(d < 0 ? lower_plane : upper_plane); };
    return {origin,          inverse,        near(inverse.x), near(inverse.y),
            near(inverse.z), far(inverse.x), far(inverse.y),  far(inverse.z)};
  }
};

// The distances at which a ray enters and leaves a box, as the bits of two floats.
struct Span {
  std::int32_t entry, exit;

  // Without the ray's limit, and without slack.
  static WARPATH_FUNCTION Span unclipped(Vec3 near, Vec3 far) {
    const auto bits = [](float distance) { return bits_as<std::int32_t>(distance); };
    return {max(max(max(bits(near.x), bits(near.y)), bits(near.z)), 0),
            min(min(bits(far.x), bits(far.y)), bits(far.z))};
  }

  WARPATH_FUNCTION Span clipped(float limit) const {
    return {entry, min(exit + box_slack, bits_as<std::int32_t>(limit) + box_slack)};
  }

  WARPATH_FUNCTION bool hit() const { return entry <= exit; }
};

// The distance to the plane with byte q of a grid is start + (quantum_bias + q) x step.
struct GridRay {
  Vec3 step, start;

  WARPATH_FUNCTION GridRay(const Grid& grid, const SlabRay& ray)
      : step(Vec3{grid.quantum(0), grid.quantum(1), grid.quantum(2)} * ray.inverse),
        start((grid.origin - ray.origin) * ray.inverse) {}

  template <typename Node>
  WARPATH_FUNCTION Span unclipped_span(const Node& node, int slot, const SlabRay& ray) const {
    const auto plane = [&](const Planes<Node::width>& planes, std::uint32_t side) {
      const auto bias = bits_as<std::uint32_t>(Grid::quantum_bias);
      return bits_as<float>(add_two_bytes(bias, side, planes.pairs[slot / 2], slot % 2 == 1));
    };
    const Vec3 near{plane(node.x, ray.near_x), plane(node.y, ray.near_y), plane(node.z, ray.near_z)};
    const Vec3 far{plane(node.x, ray.far_x), plane(node.y, ray.far_y), plane(node.z, ray.far_z)};
    return Span::unclipped(madd(near, step, start), madd(far, step, start));
  }
};

struct SpanPair {
  Span first, second;
};

WARPATH_FUNCTION SpanPair spans_of(const Node2& node, const SlabRay& ray, float limit) {
  const auto span = [&](Vec3 lower, Vec3 upper) {
    const Vec3 to_lower = (lower - ray.origin) * ray.inverse;
    const Vec3 to_upper = (upper - ray.origin) * ray.inverse;
    return Span::unclipped(min(to_lower, to_upper), max(to_lower, to_upper)).clipped(limit);
  };
  return {span({node.x.x, node.y.x, node.z.x}, {node.x.y, node.y.y, node.z.y}),
          span({node.x.z, node.y.z, node.z.z}, {node.x.w, node.y.w, node.z.w})};
}

// In place of the Reference of a subtree to skip, when there is none. Comparing with it costs nothing.
struct NoSubtree {};

WARPATH_FUNCTION bool is_skipped(Reference /*subtree*/, NoSubtree /*skipped*/) { return false; }
WARPATH_FUNCTION bool is_skipped(Reference subtree, Reference skipped) { return subtree == skipped; }

template <typename Skipped, typename Stack>
WARPATH_FUNCTION Reference visit(const Node2& node, const SlabRay& ray, float limit, Skipped /*skipped*/,
                                 Stack& stack) {
  const auto [first, second] = spans_of(node, ray, limit);
  if (!first.hit() && !second.hit()) return stack.pop();
  const bool second_is_nearer = !first.hit() || (second.hit() && second.entry < first.entry);
  stack.push_if(first.hit() && second.hit(), second_is_nearer ? node.first : node.second);
  return second_is_nearer ? node.second : node.first;
}

template <typename Skipped, typename Stack>
WARPATH_FUNCTION Reference visit(const Node4& node, const SlabRay& ray, float limit, Skipped skipped, Stack& stack) {
  const GridRay grid(node, ray);

  // A key is the entry distance with the child's offset in its lowest byte, so sorting the keys sorts the children.
  //
  // This step is bound by the GPU's integer pipe, which also does all comparisons. So a multiply-add compares the entry
  // with the exit, and its sign becomes the key's top bit. One comparison of each sorted key with the ray's limit then
  // rejects both the boxes that are missed and those that are too far.
  constexpr std::uint32_t sign_bit = 0x80000000U;
  const std::uint32_t max_key = bits_as<std::uint32_t>(limit) + (box_slack + 0xFFU);
  const auto key = [&](int child) {
    const Span span = grid.unclipped_span(node, child, ray);
    const float length = fmaf(bits_as<float>(span.exit), box_slack_factor, -bits_as<float>(span.entry));
    return with_low_byte(span.entry, node.offsets, child) | (bits_as<std::uint32_t>(length) & sign_bit);
  };
  std::uint32_t first = key(0);
  std::uint32_t second = key(1);
  std::uint32_t third = key(2);
  std::uint32_t fourth = key(3);

  const auto order = [](std::uint32_t& a, std::uint32_t& b) {
    const std::uint32_t lesser = min(a, b);
    b = max(a, b);
    a = lesser;
  };
  order(first, second);
  order(third, fourth);
  order(first, third);
  order(second, fourth);
  order(second, third);

  const auto is_visited = [&](std::uint32_t sorted, Reference child) {
    return sorted <= max_key && !is_skipped(child, skipped);
  };
  const auto push = [&](std::uint32_t sorted) {
    const Reference child = add_byte<0>(node.children, sorted);
    stack.push_if(is_visited(sorted, child), child);
  };
  push(fourth);
  push(third);
  push(second);
  Reference nearest = add_byte<0>(node.children, first);
  stack.pop_if(!is_visited(first, nearest), nearest);
  return nearest;
}

}  // namespace warpath::bvh
