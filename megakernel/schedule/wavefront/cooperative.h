// The cooperative scheduler: the wavefront's rounds in one launch, with a grid sync between stages. Every warp must be
// resident, and the kernel needs as many registers as its most demanding stage.
#pragma once

#include "megakernel/schedule/wavefront/wavefront.h"

namespace warpath {

template <typename Kernel>
struct Cooperative {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const std::uint32_t started = warp.clock();
    while (true) {
      if (warp.position().index == 0 && warp.lane() == 0)
        advance_wave(launch, warp.clock() - started > launch.deadline);
      warp.sync_grid();
      if (launch.counters->wave.live == 0) return;
      BeginWave<Kernel>::run(warp, launch);
      warp.sync_grid();
      TraceWave<Kernel>::run(warp, launch);
      warp.sync_grid();
      if constexpr (sorts_wave<Kernel>) {
        SortWave<Kernel>::run(warp, launch);
        warp.sync_grid();
      }
      ShadeWave<Kernel>::run(warp, launch);
      warp.sync_grid();
    }
  }
};

}  // namespace warpath
