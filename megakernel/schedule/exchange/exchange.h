// The exchange scheduler: one persistent kernel in which paths move between the warps of a block. Some warps only
// shade, each time a full warp of similar paths. The others trace, and also shade when they run short of rays.
//
// Any warp can do any work. A warp exits only when it holds no path and no job and has seen that no set has work for
// it, so a path that it gave away has by then been taken by another warp. A warp that holds a path never waits without
// a bound. test/model/exchange.pml is a model of this protocol.
#pragma once

#include "megakernel/schedule/exchange/shading.h"
#include "megakernel/schedule/exchange/tracing.h"

namespace warpath {

template <typename Kernel>
struct Exchange {
  using Stack = typename Tracer<Kernel>::Memory;
  using CameraStack = typename Tracer<typename Kernel::WithLocalStack>::Memory;

  // The local memory that a thread uses by design. Any more is spills.
  static constexpr int planned_bytes = sizeof(Stack) + sizeof(CameraStack) + sizeof(TracingLane<Kernel>);

  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const WarpTuning& tuning = launch.tuning;
    const PathPool<Kernel, Warp::width> pool(warp, launch);
    // Branching on ballots lets the compiler prove that the warp stays converged, which saves it many syncs.
    if (warp.ballot(warp.position().in_block == 0) != 0) pool.reset(warp);
    warp.sync_block();

    Stack stack;
    CameraStack camera_stack;
    TracingLane<Kernel> lane;
    ExchangeShading<Kernel, Warp> shading(warp, launch, pool);
    std::uint32_t rays = 0;
    bool only_shades = warp.ballot(is_shading_warp(warp.position(), tuning)) != 0;
    for (int pauses = 0;;) {
      const bool holds_rays = !only_shades && trace_pooled_paths(warp, launch, pool, lane, stack, rays);
      const bool shaded = shading.shade(only_shades || holds_rays ? tuning.shade : 1, camera_stack, rays);
      if (shaded || holds_rays || (!only_shades && has_work(warp, pool, shading))) {
        pauses = 0;
        continue;
      }
      pauses = pool.closed(warp) ? tuning.max_pauses : min(pauses + 1, tuning.max_pauses);
      if (pauses == tuning.max_pauses) {
        if (!only_shades && !shading.holds_jobs()) break;
        only_shades = false;
        pauses = 0;
      }
      warp.pause();
    }
    if (warp.lane() == 0) atomic_add(&launch.counters->unfinished, shading.unfinished());
    report_work(warp, launch, shading.started(), rays);
  }

 private:
  // An SM assigns a block's warps in turn to its four schedulers. The shading warps are put on as few of those as
  // possible, which keeps the long shading code out of the other schedulers' instruction caches.
  static WARPATH_FUNCTION bool is_shading_warp(WarpPosition warp, const WarpTuning& tuning) {
    const std::uint32_t scheduler = warp.in_block % 4;
    const std::uint32_t rank =
        scheduler * (warp.block_size / 4) + min(scheduler, warp.block_size % 4) + warp.in_block / 4;
    return rank < min(tuning.shading_warps, warp.block_size - 1);
  }

  // The last check before a warp exits. Votes order no memory, so the sync is what makes each lane see the paths that
  // the warp's other lanes have given away.
  template <WarpLike Warp>
  static WARPATH_FUNCTION bool has_work(Warp& warp, const PathPool<Kernel, Warp::width>& pool,
                                        const ExchangeShading<Kernel, Warp>& shading) {
    warp.sync_lanes();
    return pool[PoolSet::trace].occupied_columns(warp) != 0 || pool.fullest(warp).columns > 0 ||
           shading.can_use_free_ids();
  }
};

}  // namespace warpath
