// Dealing the jobs of one round to ranks, and a rank's jobs to its devices, so that unequal ones end together.
// Jobs are dealt in order, and lists of them are in the normal form of job_ranges.h.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <warpath/image.h>

namespace warpath {

// How fast a device or a rank has lately been.
class Pace {
 public:
  void record(std::uint64_t jobs, double seconds);
  double jobs_per_second() const;

  // The most that the measurements so far can vouch for in one launch.
  double most_jobs() const;

 private:
  double jobs_ = 0;
  double seconds_ = 0;
};

// Of the jobs, `count` after the first `skipped`.
std::vector<JobRange> part_of(std::span<const JobRange> jobs, std::uint64_t skipped, std::uint64_t count);

// The jobs of one rank for a round of `seconds`; without those, all jobs are dealt. Each rank works out its own from
// the same paces, so none waits for a dealer. It gets more than it can do, and so ends by the clock like the others.
std::vector<JobRange> jobs_of_rank(std::span<const JobRange> jobs, std::span<const Pace> paces, std::size_t rank,
                                   std::optional<double> seconds);

// One round's queue, from which each device's thread takes jobs whenever it has none. Times are seconds into the round.
class Dealer {
 public:
  Dealer(std::vector<JobRange> jobs, std::span<Pace> paces, std::optional<double> seconds);

  // As many as the device can do before the round ends, or before all together can empty the queue. Empty if it is.
  JobRange take(std::size_t device, double now);

  // The first `done` of those that it took are done, and the rest go back to the queue.
  void report(std::size_t device, JobRange taken, std::uint64_t done, double seconds);

  // Once no device is at work.
  const std::vector<JobRange>& left() const { return left_; }

 private:
  std::mutex mutex_;
  std::vector<JobRange> left_;
  std::span<Pace> paces_;
  std::optional<double> seconds_;
  std::vector<double> due_;  // when each device is expected back
};

}  // namespace warpath
