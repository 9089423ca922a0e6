// Improving a finished tree by moving subtrees to where they add the least surface area.
//
// Meister and Bittner, "Parallel Reinsertion for Bounding Volume Hierarchy Optimization" (2018). The searches of a pass
// run in parallel. The moves are then made one by one, best first, and each is kept only if it still lowers the area.
#pragma once

#include <stop_token>

#include "bvh/build/binary_tree.h"
#include "bvh/build/tree.h"

namespace warpath::bvh {

struct ReinsertionEffort {
  int passes = 8;
  double candidate_share = 0.1;  // of the nodes: only the largest move, since they hold most of the area
};

// The SAH builder also optimises its largest nodes: a sixth more build time saves an eighth of the traversal steps.
inline ReinsertionEffort effort_of(Builder builder) {
  return builder == Builder::sah ? ReinsertionEffort{.passes = 4, .candidate_share = 0.01} : ReinsertionEffort{};
}

// The sum of the inner nodes' areas does not rise, and no leaf ends below more than `max_depth` of them.
void reinsert_subtrees(BinaryTree& tree, int max_depth, const ReinsertionEffort& effort = {},
                       const std::stop_token& stop = {});

}  // namespace warpath::bvh
