// The grid scheduler: a plain launch with one thread for each job. The hardware replaces a block when it has ended.
#pragma once

#include "megakernel/schedule/persistent/path_loop.h"

namespace warpath {

template <typename Kernel>
struct Grid {
  template <WarpLike Warp>
  static WARPATH_FUNCTION void run(Warp& warp, const Launch& launch) {
    const std::uint32_t started = warp.clock();
    OneJob source;
    const std::uint32_t rays = run_paths<Kernel>(warp, launch, source);
    report_work(warp, launch, started, rays);
  }

 private:
  struct OneJob {
    static constexpr int stacks = 1;
    bool begun = false;

    WARPATH_FUNCTION bool in_lockstep() const { return false; }

    template <WarpLike Warp>
    WARPATH_FUNCTION void refill(Warp& warp, const Launch& launch, Lane<Kernel>& lane) {
      const std::uint32_t job = warp.position().index * Warp::width + warp.lane();
      if (!begun && job < launch.jobs.count) lane.begin(launch, job);
      begun = true;
    }
  };
};

}  // namespace warpath
