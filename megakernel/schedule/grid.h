// The grid scheduler: a plain launch with one thread for each job. The hardware replaces a block when it has ended.
#pragma once

#include "megakernel/schedule/megakernel.h"

namespace warpath {

template <typename Kernel>
struct Grid {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const std::uint32_t started = warp.clock();
    bool dealt = false;
    const std::uint32_t rays = follow_paths<Kernel>(warp, launch, [&](bool /*empty*/) {
      const std::uint32_t job = warp.place().index * Warp::width + warp.lane();
      const bool first = !dealt;
      dealt = true;
      return first && job < launch.jobs.count ? job : no_job;
    });
    report_work(warp, launch, started, rays);
  }
};

}  // namespace warpath
