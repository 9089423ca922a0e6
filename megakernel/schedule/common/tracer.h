// One round of traversal for the rays that a warp's lanes hold. Every scheduler uses it.
#pragma once

#include "megakernel/path/hit_filter.h"
#include "megakernel/path/step.h"
#include "megakernel/schedule/common/launch.h"
#include "megakernel/schedule/common/traversal_loop.h"

namespace warpath {

// The ray that a lane's path is tracing or, once its traversal is done, has just traced.
enum class Phase : std::uint32_t {
  empty,        // the lane has no path
  ended,        // none: the path has yet to be added to the film
  bounce,       // its camera or bounce ray
  shadow,       // a shadow ray, with a bounce ray to follow
  last_shadow,  // a shadow ray, after which the path ends
};

WARPATH_FUNCTION Phase phase_for(const Requests& requests) {
  if (requests.shadow) return requests.bounce ? Phase::shadow : Phase::last_shadow;
  return requests.bounce ? Phase::bounce : Phase::ended;
}

// A lane's ray and its traversal state. The stack's memory must be a separate variable.
template <typename Kernel>
struct Tracer {
  using Traversal = bvh::Traversal<typename Kernel::Math, typename Kernel::Node, Kernel::has(feature::instances),
                                   Kernel::shared_stack>;
  using Memory = typename Traversal::Memory;

  Traversal traversal{};
  Ray ray{};
  std::uint32_t rays = 0;  // traced by the whole warp

  // Of the ray's path. Only a kernel with variants, or with motion blur, keeps each.
  const SceneView* world = nullptr;
  float time = 0;

  WARPATH_FUNCTION Tracer() { traversal.stop(); }

  // Call it before begin() and run_round(), whenever the lane may hold another path. The getters may be slow loads.
  template <typename GetSlot, typename GetTime>
  WARPATH_FUNCTION void follow(const RenderView& render, const GetSlot& get_slot, const GetTime& get_time) {
    if (Kernel::has(feature::variants) && render.scene.motion.has_worlds())
      world = render.scene.motion.variants + render.world_of(view_of_slot(render, get_slot()));
    if (is_blurred<Kernel>(render.scene)) time = get_time();
  }

  WARPATH_FUNCTION void follow(const RenderView& render, const Path& path) {
    follow(render, [&] { return path.slot; }, [&] { return time_of<Kernel>(render.scene, path.sampler); });
  }

  WARPATH_FUNCTION const SceneView& scene(const Launch& launch) const {
    return Kernel::has(feature::variants) && world != nullptr ? *world : launch.render.scene;
  }

  // Starts on `ray`. An any-hit query is for a shadow ray.
  WARPATH_FUNCTION void begin(const Launch& launch, float limit, bool any_hit, Memory& stack) {
    traversal.begin(tree_of(launch), limit, any_hit, stack);
  }

  // All lanes call this together. `started` says that this lane's ray is new, and is to be counted. Returns true after
  // 33 - `refill` lanes have finished, or all have; returns false at once if no lane has a ray.
  template <WarpLike Warp, typename Skipped, typename Filter>
  WARPATH_FUNCTION bool run_round(Warp& warp, const Launch& launch, int refill, bool started, Skipped skipped,
                                  const Filter& filter) {
    const bvh::View& tree = tree_of(launch);
    const AtTime<Kernel> pose{launch.render.scene, time};
    rays += count_bits(warp.ballot(started));
    const int tracing = count_bits(warp.ballot(started || !traversal.done()));
    if (tracing == 0) return false;

    traversal.resume(tree, ray.origin, ray.direction);
    const auto node_step = [&] { traversal.node_step(tree, skipped); };
    const auto leaf_step = [&] { traversal.leaf_step(tree, filter, pose); };
    const auto update_ray = [&] { traversal.update_ray(tree, ray.origin, ray.direction, pose); };
    const WarpTuning& tuning = launch.tuning;
    const int floor = max(tracing - (33 - refill), 0);
    if (Kernel::has(feature::if_if) && tuning.if_if) {
      if_if(warp, tuning, floor, traversal, node_step, leaf_step, update_ray);
    } else {
      // Unrolling pays only where the other code is short, and leaves room in the instruction cache.
      constexpr int node_steps = Kernel::has(feature::glossy | feature::textures | feature::instances) ? 1 : 2;
      while_while<node_steps>(warp, tuning, floor, traversal, node_step, leaf_step, update_ray);
    }
    return true;
  }

 private:
  // Worlds share their rows, so that address takes no registers.
  WARPATH_FUNCTION decltype(auto) tree_of(const Launch& launch) const {
    if constexpr (Kernel::has(feature::variants)) {
      const bvh::View& shared = launch.render.scene.tree;
      return world != nullptr ? bvh::View{shared.rows, world->tree.placements, world->tree.root} : bvh::View{shared};
    } else {
      return (launch.render.scene.tree);
    }
  }
};

}  // namespace warpath
