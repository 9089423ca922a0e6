// The persistent scheduler: as many warps as fit the GPU, each taking batches of jobs until the queue has drained.
#pragma once

#include "megakernel/schedule/megakernel.h"

namespace warpath {

template <typename Kernel>
struct Persistent {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const WarpTuning& tuning = launch.tuning;
    const Queue queue{&launch.counters->next_job, launch.jobs.count, tuning.batch, launch.deadline};
    JobPool pool(warp, queue);
    const std::uint32_t rays = follow_paths<Kernel>(warp, launch, [&](bool empty) {
      const bool may_deal = tuning.replace_paths || warp.ballot(!empty) == 0;
      return pool.deal(warp, queue, may_deal && empty && warp.lane() < tuning.lanes);
    });
    report_work(warp, launch, pool.started(), rays);
  }
};

}  // namespace warpath
