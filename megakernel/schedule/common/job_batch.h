// A warp's share of a queue: it takes a batch with one atomic add, and deals the items to lanes as they come free.
#pragma once

#include "megakernel/schedule/common/launch.h"

namespace warpath {

inline constexpr std::uint32_t no_job = 0xFFFFFFFFU;

// Of the numbers below `count`.
struct Queue {
  std::uint32_t* next;
  std::uint32_t count;
  std::uint32_t batch;
  std::uint32_t deadline = Launch::no_deadline;
};

WARPATH_FUNCTION Queue job_queue(const Launch& launch) {
  return {&launch.counters->next_job, launch.jobs.count, launch.tuning.batch, launch.deadline};
}

// Every lane of a warp holds the same pool. The queue is passed each time, so that it takes no registers.
class JobBatch {
 public:
  template <WarpLike Warp>
  WARPATH_FUNCTION JobBatch(Warp& warp, const Queue& queue) : started_(warp.clock()) {
    fetch(warp, queue, false);
  }

  WARPATH_FUNCTION std::uint32_t started() const { return started_; }
  WARPATH_FUNCTION bool drained() const { return next_ == no_job; }

  // All lanes call this together. A lane that `wants` a job gets one unless the queue has drained.
  template <WarpLike Warp>
  WARPATH_FUNCTION std::uint32_t next_job(Warp& warp, const Queue& queue, bool wants) {
    const std::uint32_t wanting = warp.ballot(wants);
    std::uint32_t place = rank_among(warp, wanting);
    std::uint32_t job = no_job;
    for (std::uint32_t needed = count_bits(wanting); needed > 0 && next_ != no_job;) {
      const std::uint32_t dealt = min(needed, end_ - next_);
      if (wants && place < dealt) job = next_ + place;
      place -= dealt;  // wraps for a lane that has been served
      needed -= dealt;
      next_ += dealt;
      if (needed > 0) fetch(warp, queue, true);
    }
    return job;
  }

 private:
  template <WarpLike Warp>
  WARPATH_FUNCTION void fetch(Warp& warp, const Queue& queue, bool may_expire) {
    std::uint32_t first = no_job;
    if (warp.lane() == 0 && !(may_expire && is_past(warp, started_, queue.deadline))) {
      first = atomic_add(queue.next, queue.batch);
    }
    first = warp.shuffle(first, 0);
    next_ = first < queue.count ? first : no_job;
    end_ = min(first + queue.batch, queue.count);
  }

  std::uint32_t started_;
  std::uint32_t next_ = 0;  // no_job once the queue has drained
  std::uint32_t end_ = 0;
};

}  // namespace warpath
