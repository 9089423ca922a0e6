// The two benchmark kernels with a stack for each ray. Both run the renderer's while-while loop, and differ only in how
// lanes get their rays.
#pragma once

#include "megakernel/schedule/bench/trace_launch.h"
#include "megakernel/schedule/common/job_batch.h"
#include "megakernel/schedule/common/traversal_loop.h"

namespace warpath {

// Returns once no more than `floor` lanes are still tracing.
template <WarpLike Warp, typename Traversal, typename Steps>
WARPATH_FUNCTION void advance_rays(Warp& warp, const TraceLaunch& launch, int floor, const Ray& ray,
                                   Traversal& traversal, Steps& steps) {
  const auto visit_node = [&] {
    traversal.node_step(launch.tree);
    ++steps.nodes;
  };
  const auto test_triangle = [&] {
    traversal.leaf_step(launch.tree, bvh::AcceptAll{});
    ++steps.triangles;
  };
  const auto update_ray = [&] { traversal.update_ray(launch.tree, ray.origin, ray.direction); };
  while_while(warp, launch.tuning, floor, traversal, visit_node, test_triangle, update_ray);
}

// Each lane traces one ray.
template <typename Traits, WarpLike Warp>
WARPATH_FUNCTION void trace_plain(Warp& warp, const TraceLaunch& launch) {
  const std::uint32_t index = own_ray(warp);
  const Ray ray = launch.ray(min(index, launch.count - 1));
  typename Traits::Traversal::Memory stack;
  typename Traits::Traversal traversal;
  typename Traits::Steps steps;
  traversal.start(launch.tree, ray, launch.any_hit, stack);
  if (index >= launch.count) traversal.stop();
  advance_rays(warp, launch, 0, ray, traversal, steps);
  if (index < launch.count) launch.hits[index] = launch.record_of(traversal.hit());
  steps.report(launch);
}

// A persistent warp: it leaves the loop when too few lanes still trace, and gives the idle lanes new rays.
template <typename Traits, WarpLike Warp>
WARPATH_FUNCTION void trace_persistent(Warp& warp, const TraceLaunch& launch) {
  const Queue queue{&launch.counters->next_ray, launch.count, launch.tuning.batch};
  JobBatch batch(warp);
  typename Traits::Steps steps;
  typename Traits::Traversal::Memory stack;
  typename Traits::Traversal traversal{};
  traversal.stop();
  Ray ray{};
  std::uint32_t index = no_job;

  // Each pass finishes at least one ray.
  while (true) {
    const std::uint32_t fetched = batch.next_job(warp, queue, index == no_job);
    if (fetched != no_job) {
      index = fetched;
      ray = launch.ray(index);
      traversal.start(launch.tree, ray, launch.any_hit, stack);
    }
    const int tracing = count_bits(warp.ballot(index != no_job));
    if (tracing == 0) break;

    const bool drained = tracing < Warp::width;
    advance_rays(warp, launch, drained ? 0 : min(launch.tuning.refill, tracing) - 1, ray, traversal, steps);
    if (index != no_job && traversal.done()) {
      launch.hits[index] = launch.record_of(traversal.hit());
      index = no_job;
    }
  }
  steps.report(launch);
}

}  // namespace warpath
