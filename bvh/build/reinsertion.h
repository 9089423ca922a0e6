// Improving a finished tree by moving subtrees to where they add the least surface area.
//
// Meister and Bittner, "Parallel Reinsertion for Bounding Volume Hierarchy Optimization" (2018). The searches of a pass
// run in parallel. The moves are then made one by one, best first, and each is kept only if it still pays.
#pragma once

#include "bvh/build/binary_tree.h"

namespace warpath::bvh {

struct ReinsertionEffort {
  int passes = 8;
  double moving_share = 0.1;  // of the nodes: only the largest move, since they hold most of the area
};

// The sum of the inner nodes' areas does not rise, and no leaf ends below more than `max_depth` of them.
void reinsert_subtrees(BinaryTree& tree, int max_depth, const ReinsertionEffort& effort = {});

}  // namespace warpath::bvh
