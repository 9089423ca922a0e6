// The grid scheduler: a plain launch with one thread for each job. The hardware replaces a block when it has ended.
#pragma once

#include "megakernel/schedule/persistent/path_loop.h"

namespace warpath {

template <typename Kernel>
struct Grid {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const std::uint32_t started = warp.clock();
    Dealer dealer;
    const std::uint32_t rays = follow_paths<Kernel>(warp, launch, dealer);
    report_work(warp, launch, started, rays);
  }

 private:
  struct Dealer {
    static constexpr int stacks = 1;
    bool dealt = false;

    WARPATH_FUNCTION bool in_step() const { return false; }

    template <WarpLike Warp>
    WARPATH_FUNCTION void next_job(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
      const std::uint32_t job = warp.position().index * Warp::width + warp.lane();
      if (!dealt && job < launch.jobs.count) lane.begin(launch, job);
      dealt = true;
    }
  };
};

}  // namespace warpath
