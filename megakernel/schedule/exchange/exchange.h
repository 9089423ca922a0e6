// The exchange scheduler: one persistent kernel in which paths move between the warps of a block. Some warps only
// shade, in full batches of one kind. The others trace, and shade a batch themselves when they run short of rays.
//
// No warp depends on another to go on. Any can do any work, and one leaves only when it holds no path and has seen
// every set empty, so a path that it has handed on is by then another's. Every wait has a bound, after which the warp
// goes on alone. test/model/exchange.pml is a model of this.
#pragma once

#include "megakernel/schedule/exchange/shading.h"
#include "megakernel/schedule/exchange/tracing.h"

namespace warpath {

template <typename Kernel>
struct Exchange {
  static_assert(!Kernel::shared_stack, "the board takes the shared memory");

  using Memory = typename Tracer<Kernel>::Memory;
  static constexpr int planned_bytes = 2 * sizeof(Memory) + sizeof(TracingLane<Kernel>);

  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const WarpTuning& tuning = launch.tuning;
    const Board<Kernel, Warp::width> board(warp, launch);
    if (warp.position().in_block == 0) board.reset(warp);
    warp.sync_block();

    Memory stack;
    Memory camera_stack;
    TracingLane<Kernel> lane;
    ExchangeShading<Kernel, Warp> shading(warp, launch, board);
    std::uint32_t rays = 0;
    bool only_shades = order_by_issue(warp.position()) < min(tuning.shading_warps, warp.position().block_size - 1);
    for (int pauses = 0; only_shades || pauses < tuning.max_pauses;) {
      const bool holds_rays = !only_shades && trace_exchanged(warp, launch, board, lane, stack, rays);
      const bool shaded = shading.shade(only_shades || holds_rays ? tuning.shade : 1, camera_stack, rays);
      if (shaded || holds_rays || (!only_shades && board.any_waits(warp))) {
        pauses = 0;
        continue;
      }
      pauses = warp.ballot(board.closed()) != 0 ? tuning.max_pauses : pauses + 1;
      if (pauses < tuning.max_pauses) {
        warp.pause();
      } else if (only_shades) {
        only_shades = false;
        pauses = 0;
      }
    }
    if (warp.lane() == 0) atomic_add(&launch.counters->unfinished, shading.unfinished());
    report_work(warp, launch, shading.started(), rays);
  }

 private:
  // An SM deals a block's warps in turn to its four instruction units. In this order those of one unit come together,
  // which keeps the long shading code out of the others' caches.
  static WARPATH_FUNCTION std::uint32_t order_by_issue(WarpPosition place) {
    const std::uint32_t unit = place.in_block % 4;
    return unit * (place.block_size / 4) + min(unit, place.block_size % 4) + place.in_block / 4;
  }
};

}  // namespace warpath
