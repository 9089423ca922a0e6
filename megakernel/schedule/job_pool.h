// A warp's share of the queue: it takes a batch with one atomic add, and deals the jobs to lanes as they come free.
#pragma once

#include "megakernel/path/job.h"
#include "megakernel/path/render_view.h"
#include "megakernel/schedule/tuning.h"
#include "megakernel/warp/warp.h"

namespace warpath {

// The argument of a kernel.
struct Launch {
  static constexpr std::uint32_t no_deadline = 0xFFFFFFFFU;

  RenderView render;
  JobSlice jobs;
  WarpTuning tuning;

  // After this many ticks of its clock a warp takes no more batches, which bounds the launch whatever the scene. Jobs
  // are taken in order and always finished, so the counter tells the host exactly which are done.
  std::uint32_t deadline;
};

// Every lane of a warp holds the same pool.
template <WarpLike Warp>
class JobPool {
 public:
  static constexpr std::uint32_t no_job = 0xFFFFFFFFU;

  WARPATH_FUNCTION JobPool(Warp& warp, const Launch& launch) : started_(warp.clock()) { fetch(warp, launch, false); }

  // All lanes call this together. A lane that `wants` a job gets one unless the queue has drained.
  WARPATH_FUNCTION std::uint32_t deal(Warp& warp, const Launch& launch, bool wants) {
    const std::uint32_t wanting = warp.ballot(wants);
    std::uint32_t place = count_bits(wanting & ((1U << warp.lane()) - 1));
    std::uint32_t job = no_job;
    for (std::uint32_t needed = count_bits(wanting); needed > 0 && next_ != no_job;) {
      const std::uint32_t dealt = min(needed, end_ - next_);
      if (wants && place < dealt) job = next_ + place;
      place -= dealt;  // wraps for a lane that has been served
      needed -= dealt;
      next_ += dealt;
      if (needed > 0) fetch(warp, launch, true);
    }
    return job;
  }

 private:
  WARPATH_FUNCTION void fetch(Warp& warp, const Launch& launch, bool may_expire) {
    std::uint32_t first = no_job;
    if (warp.lane() == 0 && !(may_expire && warp.clock() - started_ > launch.deadline)) {
      first = atomic_add(&launch.render.counters->next_job, launch.tuning.batch);
    }
    first = warp.from_first_lane(first);
    next_ = first < launch.jobs.count ? first : no_job;
    end_ = min(first + launch.tuning.batch, launch.jobs.count);
  }

  std::uint32_t started_;
  std::uint32_t next_ = 0;  // no_job once the queue has drained
  std::uint32_t end_ = 0;
};

}  // namespace warpath
