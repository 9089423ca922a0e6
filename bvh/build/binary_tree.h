// The builders' intermediate tree: binary, with one primitive in each leaf. Larger leaves and wider nodes are
// chosen later, by collapsing.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include <tbb/parallel_invoke.h>

#include "bvh/build/triangle_boxes.h"

namespace warpath::bvh {

inline constexpr std::uint32_t no_index = 0xFFFFFFFFU;

struct BinaryNode {
  Box box;
  std::uint32_t left = no_index;   // in a leaf, the primitive
  std::uint32_t right = no_index;  // in a leaf, no_index

  bool is_leaf() const { return right == no_index; }
  std::uint32_t primitive() const { return left; }
};

// Spatial splits put a primitive in several leaves, whose boxes together cover it.
struct BinaryTree {
  std::vector<BinaryNode> nodes;  // with unused ones in between; none at all if there are no primitives
  std::uint32_t root = 0;

  // How many levels from the root are worth a task for each node.
  int parallel_levels() const { return std::max(0, static_cast<int>(std::bit_width(nodes.size())) - 9); }
};

template <typename First, typename Second>
void run_both(bool in_parallel, const First& first, const Second& second) {
  if (in_parallel) {
    tbb::parallel_invoke(first, second);
  } else {
    first();
    second();
  }
}

}  // namespace warpath::bvh
