// Shared by the CPU and GPU builders: the cost of a node, the memory limit, and a triangle's record.
#pragma once

#include "bvh/build/tree.h"

namespace warpath::bvh {

// A visit to a node, in triangle tests. It is set below the ratio of their instructions, since rays start on surfaces
// and so meet leaves more often than areas predict.
template <typename Node>
inline constexpr float visit_cost = Node::width == 2 ? 0.8F : 1.1F;

template <typename Node>
inline constexpr std::uint64_t max_bytes_per_triangle = Node::width == 2 ? 108 : 95;

WARPATH_FUNCTION TriangleRecord record_of(const SourceTriangle& source, bool last_in_leaf) {
  const std::uint32_t tag = std::uint32_t{source.id} << tag_id_shift | (source.filtered != 0 ? tag_filtered : 0) |
                            (source.marked != 0 ? tag_marked : 0) | (last_in_leaf ? tag_last_in_leaf : 0);
  return TriangleRecord::of(source.corners, tag);
}

}  // namespace warpath::bvh
