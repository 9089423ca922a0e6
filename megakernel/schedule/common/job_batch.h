// A warp's batch of jobs. The warp fetches a batch from a queue with one atomic add, and gives its jobs to lanes as
// they become free.
#pragma once

#include "megakernel/schedule/common/launch.h"

namespace warpath {

inline constexpr std::uint32_t no_job = 0xFFFFFFFFU;

// A queue of the numbers below `count`.
struct Queue {
  std::uint32_t* next;
  std::uint32_t count;
  std::uint32_t batch;
  std::uint32_t deadline = Launch::no_deadline;
};

WARPATH_FUNCTION Queue job_queue(const Launch& launch) {
  return {&launch.counters->next_job, launch.jobs.count, launch.tuning.batch, launch.deadline};
}

// Every lane of a warp holds the same values. The queue is passed to each call, so that it takes no registers.
class JobBatch {
 public:
  template <WarpLike Warp>
  WARPATH_FUNCTION explicit JobBatch(const Warp& warp) : started_(warp.clock()) {}

  WARPATH_FUNCTION std::uint32_t started() const { return started_; }

  // Whether the queue was found empty, or its deadline has passed.
  WARPATH_FUNCTION bool drained() const { return next_ == no_job; }

  // The jobs that have been fetched but not yet given to a lane.
  WARPATH_FUNCTION std::uint32_t left() const { return drained() ? 0 : end_ - next_; }

  // All lanes call this together. A lane that `wants` a job gets one, unless the queue has drained.
  template <WarpLike Warp>
  WARPATH_FUNCTION std::uint32_t next_job(Warp& warp, const Queue& queue, bool wants) {
    const std::uint32_t wanting = warp.ballot(wants);
    std::uint32_t rank = rank_among(warp, wanting);
    std::uint32_t job = no_job;
    for (std::uint32_t needed = count_bits(wanting); needed > 0 && !drained();) {
      if (next_ == end_) {
        fetch(warp, queue);
        continue;
      }
      const std::uint32_t given = min(needed, end_ - next_);
      if (wants && rank < given) job = next_ + rank;
      rank -= given;  // wraps for a lane that has its job
      needed -= given;
      next_ += given;
    }
    return job;
  }

 private:
  // The first fetch ignores the deadline, so that every launch makes progress.
  template <WarpLike Warp>
  WARPATH_FUNCTION void fetch(Warp& warp, const Queue& queue) {
    std::uint32_t first = no_job;
    if (warp.lane() == 0 && !(end_ > 0 && is_past(warp, started_, queue.deadline))) {
      first = atomic_add(warp, queue.next, queue.batch);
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
