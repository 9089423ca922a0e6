#include "host/distribute/load_balancer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "host/image/job_ranges.h"

namespace warpath {
namespace {

// A low first guess: too few jobs cost only another launch, while too many leave a gap among the samples.
constexpr double first_jobs_per_second = 4e4;
constexpr double remembered_seconds = 0.2;

// Two devices on one GPU share its time. If launches could grow freely, the first to be measured would fill each round,
// and the other would always look slow.
constexpr double max_growth = 2;

// A full launch meets longer paths than the one that measured the overhead, and times are noisy. With a margin of 2,
// launches can still shrink; with 8, a slow card's wavefront holds up a fast one.
constexpr double min_overheads_per_launch = 4;

constexpr double surplus = 1.25;
constexpr double shortest_launch_seconds = 1e-3;

}  // namespace

void Throughput::set_resident_threads(std::uint64_t threads) {
  resident_threads_ = std::max(static_cast<double>(threads), min_jobs);
}

void Throughput::record(std::uint64_t jobs, double seconds, std::optional<double> stopped_at) {
  if (jobs == 0) return;
  // Each launch gives an upper bound on the overhead, and the lowest is kept. A launch of about one job a thread is
  // nearly all overhead, so its bound replaces the others; that is how a rise is noticed. A much smaller launch is left
  // out, since it is unlikely to meet the longest paths.
  const double bound = std::max(seconds - stopped_at.value_or(0), 0.0);
  const double jobs_per_thread = static_cast<double>(jobs) / resident_threads_;
  if (jobs_per_thread >= 0.5) overhead_ = jobs_per_thread < 2 ? bound : std::min(overhead_.value_or(bound), bound);

  const double kept = remembered_seconds / (remembered_seconds + seconds);
  jobs_ = kept * jobs_ + static_cast<double>(jobs);
  seconds_ = kept * seconds_ + seconds;
  peak_jobs_ = std::max(peak_jobs_, jobs_);
}

double Throughput::jobs_per_second() const { return seconds_ > 0 ? jobs_ / seconds_ : first_jobs_per_second; }

double Throughput::seconds_to_fill(double seconds) const {
  return overhead_ ? std::max(seconds, min_overheads_per_launch * *overhead_) : 0;
}

double Throughput::max_jobs() const { return seconds_ > 0 ? max_growth * peak_jobs_ : first_jobs_per_second; }

std::vector<JobRange> part_of(std::span<const JobRange> jobs, std::uint64_t skipped, std::uint64_t count) {
  std::vector<JobRange> part;
  for (const JobRange& range : jobs) {
    const std::uint64_t passed = std::min(skipped, range.end - range.begin);
    const std::uint64_t taken = std::min(count, range.end - range.begin - passed);
    if (taken > 0) part.push_back({range.begin + passed, range.begin + passed + taken});
    skipped -= passed;
    count -= taken;
  }
  return part;
}

std::vector<JobRange> jobs_of_rank(std::span<const JobRange> jobs, std::span<const Throughput> throughputs,
                                   std::size_t rank, std::optional<double> seconds) {
  if (throughputs.size() == 1) return {jobs.begin(), jobs.end()};
  std::vector<double> wanted_before{0};
  for (const Throughput& throughput : throughputs) {
    const double filled = seconds ? throughput.seconds_to_fill(*seconds) : 1;
    const double wanted = std::max(surplus * throughput.jobs_per_second() * filled, throughput.resident_threads());
    wanted_before.push_back(wanted_before.back() + wanted);
  }
  const auto all = static_cast<double>(count_jobs(jobs));
  const double assigned = seconds ? std::min(all, wanted_before.back()) : all;
  const auto first_of = [&](std::size_t at) {
    return static_cast<std::uint64_t>(assigned * (wanted_before[at] / wanted_before.back()));
  };
  return part_of(jobs, first_of(rank), first_of(rank + 1) - first_of(rank));
}

LoadBalancer::LoadBalancer(std::vector<JobRange> jobs, std::span<Throughput> throughputs, std::optional<double> seconds)
    : left_(std::move(jobs)),
      throughputs_(throughputs),
      seconds_(seconds),
      begun_(throughputs.size()),
      due_(throughputs.size()) {}

JobRange LoadBalancer::take(std::size_t device, double now) {
  const std::scoped_lock lock(mutex_);
  if (left_.empty()) return {};
  JobRange taken = left_.front();
  begun_[device] = now;
  if (throughputs_.size() > 1) {
    auto undone = static_cast<double>(count_jobs(left_));
    double speed_of_all = 0;
    for (std::size_t other = 0; other < throughputs_.size(); ++other) {
      undone += std::max(due_[other] - now, 0.0) * throughputs_[other].jobs_per_second();
      speed_of_all += throughputs_[other].jobs_per_second();
    }
    const Throughput& own = throughputs_[device];
    const double speed = own.jobs_per_second();
    const auto jobs_in = [&](double seconds) { return speed * std::max(seconds, shortest_launch_seconds); };
    double limit = own.max_jobs();
    if (seconds_) limit = std::min(limit, jobs_in(own.seconds_to_fill(*seconds_) - now));
    const double share_of_queue = std::max(jobs_in(undone / speed_of_all), Throughput::min_jobs);
    const double wanted = std::min(share_of_queue, std::max(limit, own.resident_threads()));
    taken.end = std::min(taken.end, taken.begin + static_cast<std::uint64_t>(std::ceil(wanted)));
    due_[device] = now + static_cast<double>(taken.end - taken.begin) / speed;
  }
  left_ = subtract(left_, std::array{taken});
  return taken;
}

void LoadBalancer::report(std::size_t device, JobRange taken, std::uint64_t done, double seconds) {
  const std::scoped_lock lock(mutex_);
  const bool was_stopped = seconds_ && done < taken.end - taken.begin;
  throughputs_[device].record(done, seconds, was_stopped ? std::optional(*seconds_ - begun_[device]) : std::nullopt);
  due_[device] = 0;
  left_ = unite(left_, std::array{JobRange{taken.begin + done, taken.end}});
}

}  // namespace warpath
