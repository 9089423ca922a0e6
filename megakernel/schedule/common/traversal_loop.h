// The loops in which a warp's lanes traverse together: Aila and Laine, "Understanding the Efficiency of Ray Traversal
// on GPUs" (2009). Each returns once no more than `floor` lanes are still tracing. Every pass steps every lane that
// has work of its kind at least once, so no threshold can stall a warp.
#pragma once

#include "megakernel/schedule/common/tuning.h"
#include "megakernel/warp/counting_warp.h"

namespace warpath {

// The node loop is unrolled so that it votes once for every `node_steps` steps.
template <int node_steps = 1, WarpLike Warp, typename State, typename NodeStep, typename LeafStep, typename UpdateRay>
WARPATH_FUNCTION void while_while(Warp& warp, const WarpTuning& tuning, int floor, const State& traversal,
                                  const NodeStep& node_step, const LeafStep& leaf_step, const UpdateRay& update_ray) {
  do {
    update_ray();
    do {
#pragma unroll
      for (int step = 0; step < node_steps; ++step) {
        tally(warp, Work::node, traversal.has_node());
        if (traversal.has_node()) node_step();
      }
    } while (count_bits(warp.ballot(traversal.has_node() && !traversal.has_leaf())) >= tuning.leaf);
    do {
      tally(warp, Work::triangle, traversal.can_step_leaf());
      if (traversal.can_step_leaf()) leaf_step();
    } while (count_bits(warp.ballot(traversal.can_step_leaf())) >= tuning.triangle);
  } while (count_bits(warp.ballot(!traversal.done())) > floor);
}

template <WarpLike Warp, typename State, typename NodeStep, typename LeafStep, typename UpdateRay>
WARPATH_FUNCTION void if_if(Warp& warp, const WarpTuning& tuning, int floor, const State& traversal,
                            const NodeStep& node_step, const LeafStep& leaf_step, const UpdateRay& update_ray) {
  int tracing = Warp::width;
  do {
    update_ray();
    tally(warp, Work::node, traversal.has_node());
    if (traversal.has_node()) node_step();
    const int holding = count_bits(warp.ballot(traversal.has_leaf()));
    const bool tests = (holding >= tuning.leaf || 2 * holding >= tracing) && traversal.has_leaf();
    tally(warp, Work::triangle, tests);
    if (tests) leaf_step();
    tracing = count_bits(warp.ballot(!traversal.done()));
  } while (tracing > floor);
}

}  // namespace warpath
