// The two forms with a stack for each ray. Both run the renderer's while-while loop, so they differ only in how lanes
// come by their rays.
#pragma once

#include "megakernel/bench/trace_launch.h"
#include "megakernel/schedule/job_pool.h"
#include "megakernel/schedule/traversal_loop.h"

namespace warpath {

// Returns once no more than `floor` lanes are still tracing.
template <WarpLike Warp, typename Cursor, typename Steps>
WARPATH_FUNCTION void advance_rays(Warp& warp, const TraceLaunch& launch, int floor, const Ray& ray, Cursor& cursor,
                                   Steps& steps) {
  const auto visit_node = [&] {
    cursor.node_step(launch.tree);
    ++steps.nodes;
  };
  const auto test_triangle = [&] {
    cursor.leaf_step(launch.tree, ray.origin, ray.direction, bvh::AcceptAll{});
    ++steps.triangles;
  };
  while_while(warp, launch.tuning, floor, cursor, visit_node, test_triangle);
}

// Each lane traces one ray.
template <typename Traits, WarpLike Warp>
WARPATH_FUNCTION void trace_plain(Warp& warp, const TraceLaunch& launch) {
  const std::uint32_t index = own_ray(warp);
  const Ray ray = launch.ray(min(index, launch.count - 1));
  typename Traits::Cursor::Memory stack;
  typename Traits::Cursor cursor;
  typename Traits::Steps steps;
  cursor.start(launch.tree, ray, launch.any_hit, stack);
  if (index >= launch.count) cursor.stop();
  advance_rays(warp, launch, 0, ray, cursor, steps);
  if (index < launch.count) launch.hits[index] = launch.record_of(cursor.hit());
  steps.report(launch);
}

// One warp's whole life: it leaves the loop when too few lanes still trace, and gives the others new rays.
template <typename Traits, WarpLike Warp>
WARPATH_FUNCTION void trace_persistent(Warp& warp, const TraceLaunch& launch) {
  const Queue queue{&launch.counters->next_ray, launch.count, launch.tuning.batch};
  JobPool pool(warp, queue);
  typename Traits::Steps steps;
  typename Traits::Cursor::Memory stack;
  typename Traits::Cursor cursor{};
  cursor.stop();
  Ray ray{};
  std::uint32_t index = no_job;

  // Each pass finishes at least one ray.
  while (true) {
    const std::uint32_t dealt = pool.deal(warp, queue, index == no_job);
    if (dealt != no_job) {
      index = dealt;
      ray = launch.ray(index);
      cursor.start(launch.tree, ray, launch.any_hit, stack);
    }
    const int tracing = count_bits(warp.ballot(index != no_job));
    if (tracing == 0) break;

    const bool drained = tracing < Warp::width;
    advance_rays(warp, launch, drained ? 0 : min(launch.tuning.refill, tracing) - 1, ray, cursor, steps);
    if (index != no_job && cursor.done()) {
      launch.hits[index] = launch.record_of(cursor.hit());
      index = no_job;
    }
  }
  steps.report(launch);
}

}  // namespace warpath
