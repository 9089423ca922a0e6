// Dividing one round's jobs among ranks, and a rank's jobs among its devices, so that fast and slow ones end together.
// Jobs are assigned in order, and lists of them are in the normal form of job_ranges.h.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <warpath/image.h>

namespace warpath {

// A moving average of a device's or a rank's speed.
class Throughput {
 public:
  static constexpr double min_jobs = 32;

  // A launch lasts as long as its longest path, so one with fewer jobs than resident threads saves little time.
  void set_resident_threads(std::uint64_t threads);
  double resident_threads() const { return resident_threads_; }

  // `stopped_at` is the deadline, if that left some of the given jobs untraced.
  void record(std::uint64_t jobs, double seconds, std::optional<double> stopped_at = {});
  double jobs_per_second() const;

  // The time for which to size its share of a round of `seconds`: at least several times a launch's overhead, or an
  // overhead that fills a round would make each launch smaller than the last. It is 0 until the overhead is known, so
  // that the next launch has one job a thread, and measures it.
  double seconds_to_fill(double seconds) const;

  // The limit for its next launch: twice the peak of the decaying count of jobs. The peak is used so that the small
  // launch at the end of a block does not lower the limit.
  double max_jobs() const;

 private:
  double resident_threads_ = min_jobs;
  double jobs_ = 0;  // this and `seconds_` are sums that decay with time
  double seconds_ = 0;
  double peak_jobs_ = 0;
  std::optional<double> overhead_;  // an upper bound on the seconds of a launch with one job a thread
};

// Skips the first `skipped` jobs, and returns the next `count`.
std::vector<JobRange> part_of(std::span<const JobRange> jobs, std::uint64_t skipped, std::uint64_t count);

// One rank's jobs for a round of `seconds`; with no time limit, all jobs are assigned. Each rank computes its share
// from the same throughputs, so no rank waits for another. A share is more than the rank can do, so all end by the
// clock.
std::vector<JobRange> jobs_of_rank(std::span<const JobRange> jobs, std::span<const Throughput> throughputs,
                                   std::size_t rank, std::optional<double> seconds);

// One round's queue, from which each device's thread takes jobs whenever it has none. Times are seconds into the round.
class LoadBalancer {
 public:
  LoadBalancer(std::vector<JobRange> jobs, std::span<Throughput> throughputs, std::optional<double> seconds);

  // As many jobs as the device can trace before the round ends, or before all devices together would empty the queue.
  // Throughput::resident_threads() and seconds_to_fill() may raise the first of those. Returns an empty range if the
  // queue is empty.
  JobRange take(std::size_t device, double now);

  // Records that the first `done` jobs of `taken` were traced, and returns the rest to the queue.
  void report(std::size_t device, JobRange taken, std::uint64_t done, double seconds);

  // The jobs still in the queue. Call it only when no device is tracing.
  const std::vector<JobRange>& left() const { return left_; }

 private:
  std::mutex mutex_;
  std::vector<JobRange> left_;
  std::span<Throughput> throughputs_;
  std::optional<double> seconds_;
  std::vector<double> begun_;  // when each device took its jobs
  std::vector<double> due_;    // when each device is expected to finish its launch
};

}  // namespace warpath
