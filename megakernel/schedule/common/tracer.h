// One spell of traversal for the paths that a warp's lanes hold, which every scheduler shares.
#pragma once

#include "megakernel/path/step.h"
#include "megakernel/schedule/common/launch.h"
#include "megakernel/schedule/common/traversal_loop.h"

namespace warpath {

// What a lane's path is tracing or, once its traversal is done, has just traced.
enum class Stage : std::uint32_t {
  empty,        // the lane has no path
  ended,        // nothing: the path is yet to reach the film
  bounce,       // its camera or bounce ray
  shadow,       // a shadow ray, with a bounce ray to follow
  last_shadow,  // a shadow ray, with which it ends
};

WARPATH_FUNCTION Stage stage_for(const Requests& requests) {
  if (requests.shadow) return requests.bounce ? Stage::shadow : Stage::last_shadow;
  return requests.bounce ? Stage::bounce : Stage::ended;
}

// A lane's ray and its way through the tree. The stack's memory must be a variable of its own.
template <typename Kernel>
struct Tracer {
  using Traversal = bvh::Traversal<typename Kernel::Math, typename Kernel::Node, Kernel::has(feature::instances),
                                   Kernel::shared_stack>;
  using Memory = typename Traversal::Memory;

  Traversal traversal{};
  Ray ray{};
  std::uint32_t rays = 0;  // of the whole warp

  WARPATH_FUNCTION Tracer() { traversal.stop(); }

  // All lanes call this together. One that `starts` begins its path's ray or, at a shadow stage, `ray`. Returns once
  // so many have finished that a full warp would have fewer than `refill` left, or false at once if none has a ray.
  template <WarpLike Warp>
  WARPATH_FUNCTION bool trace(Warp& warp, const Launch& launch, const Path& path, Stage stage, bool starts,
                              Memory& stack, int refill) {
    if (starts) {
      if (stage == Stage::bounce) ray = path.ray();
      traversal.begin(launch.render.scene.tree, ray.limit, stage != Stage::bounce, stack);
    }
    ray.limit = infinity;  // frees its register: the traversal holds it now
    const auto own_path = [&] { return path; };
    return go_on(warp, launch, refill, launch.tuning.if_if, starts,
                 alpha_filter<Kernel>(launch.render, own_path, stage != Stage::bounce));
  }

  // The same for traversals that have begun. `started` says that this lane's has not yet been counted.
  template <WarpLike Warp, typename Filter>
  WARPATH_FUNCTION bool go_on(Warp& warp, const Launch& launch, int refill, bool use_if_if, bool started,
                              const Filter& filter) {
    const bvh::View& tree = launch.render.scene.tree;
    rays += count_bits(warp.ballot(started));
    const int tracing = count_bits(warp.ballot(started || !traversal.done()));
    if (tracing == 0) return false;

    traversal.resume(tree, ray.origin, ray.direction);
    const auto node_step = [&] { traversal.node_step(tree); };
    const auto leaf_step = [&] { traversal.leaf_step(tree, ray.origin, ray.direction, filter); };
    const WarpTuning& tuning = launch.tuning;
    const int floor = max(tracing - (33 - refill), 0);
    if (use_if_if) {
      if_if(warp, tuning, floor, traversal, node_step, leaf_step);
    } else {
      while_while(warp, tuning, floor, traversal, node_step, leaf_step);
    }
    return true;
  }
};

}  // namespace warpath
