// How jobs are divided among devices and ranks, in simulated time.
#include "host/distribute/load_balancer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>

#include "host/image/job_ranges.h"

namespace warpath::test {
namespace {

// Each launch has a fixed cost, and a tail in which its longest path ends. Russian roulette makes that path's length
// grow with the logarithm of the number of jobs.
struct GpuTiming {
  static constexpr double speed = 1e8;
  static constexpr std::uint64_t threads = 100000;
  static constexpr std::uint64_t all_jobs = 10000000000;

  double fixed_seconds = 0;
  double tail_seconds = 0;  // with one job a thread

  static std::uint64_t jobs_in(double seconds) { return threads + static_cast<std::uint64_t>(speed * seconds); }

  double seconds_for(std::uint64_t jobs) const {
    return fixed_seconds + static_cast<double>(jobs) / speed + tail_seconds * std::log(jobs) / std::log(threads);
  }

  // One device has no share to size, so each of its launches runs to the deadline.
  double seconds_alone() const { return all_jobs / static_cast<double>(jobs_in(0.1)) * seconds_for(jobs_in(0.1)); }
};

constexpr std::array<GpuTiming, 10> gpus_with_overhead{
    {{0.02, 0}, {0.1, 0}, {0.12, 0}, {0.3, 0}, {3, 0}, {0, 0.02}, {0, 0.05}, {0, 0.1}, {0, 0.3}, {0, 3}}};

}  // namespace

TEST_CASE("In simulated time, devices of unequal speed take jobs in proportion and end together") {
  const std::array speeds{9e8, 3e8, 2e6};
  constexpr std::uint64_t jobs = 500000000;
  std::vector<JobRange> left{{0, jobs}};
  std::array<Throughput, 3> throughputs;
  std::array<double, 3> taken{};
  double seconds = 0;
  while (!left.empty()) {
    LoadBalancer balancer(left, throughputs, 0.1);
    std::array<double, 3> clocks{};
    while (std::ranges::min(clocks) < 0.1) {
      const auto device = static_cast<std::size_t>(std::ranges::min_element(clocks) - clocks.begin());
      const JobRange range = balancer.take(device, clocks[device]);
      if (range.begin == range.end) break;
      const double done = std::min<double>(range.end - range.begin, std::ceil(speeds[device] * (0.1 - clocks[device])));
      const double launch = done / speeds[device] + 1e-4;
      balancer.report(device, range, static_cast<std::uint64_t>(done), launch);
      clocks[device] += launch;
      taken[device] += done;
    }
    seconds += std::ranges::max(clocks);
    left = balancer.left();
  }
  CHECK(taken[0] + taken[1] + taken[2] == jobs);
  CHECK(std::abs(taken[0] / taken[1] - 3) < 0.1);
  CHECK(seconds < 1.03 * jobs / (speeds[0] + speeds[1] + speeds[2]));
}

TEST_CASE("In simulated time, two contexts that take turns on one GPU both get a fair part of the jobs") {
  constexpr double speed = 5e8;
  std::vector<JobRange> left{{0, 130000000}};
  std::array<Throughput, 2> throughputs;
  std::array<double, 2> taken{};
  while (!left.empty()) {
    LoadBalancer balancer(left, throughputs, 0.1);
    std::array<double, 2> clocks{};
    while (std::ranges::min(clocks) < 0.1) {
      const std::size_t device = clocks[1] < clocks[0] ? 1 : 0;
      const JobRange range = balancer.take(device, clocks[device]);
      if (range.begin == range.end) break;
      const auto done = static_cast<double>(range.end - range.begin);
      const double end = std::ranges::max(clocks) + done / speed + 3e-4;
      balancer.report(device, range, range.end - range.begin, end - clocks[device]);
      clocks[device] = end;
      taken[device] += done;
    }
    left = balancer.left();
  }
  CHECK(std::ranges::min(taken) > 0.25 * (taken[0] + taken[1]));
}

TEST_CASE("In simulated time, two devices with a large overhead are faster than one") {
  const GpuTiming gpu = GENERATE(from_range(gpus_with_overhead));
  std::vector<JobRange> left{{0, GpuTiming::all_jobs}};
  std::array<Throughput, 2> throughputs;
  for (Throughput& throughput : throughputs) throughput.set_resident_threads(GpuTiming::threads);
  double seconds = 0;
  while (!left.empty() && seconds < gpu.seconds_alone()) {
    LoadBalancer balancer(left, throughputs, 0.1);
    std::array<double, 2> clocks{};
    while (std::ranges::min(clocks) < 0.1) {
      const std::size_t device = clocks[1] < clocks[0] ? 1 : 0;
      const JobRange range = balancer.take(device, clocks[device]);
      if (range.begin == range.end) break;
      const std::uint64_t done = std::min(range.end - range.begin, GpuTiming::jobs_in(0.1 - clocks[device]));
      balancer.report(device, range, done, gpu.seconds_for(done));
      clocks[device] += gpu.seconds_for(done);
    }
    seconds += std::ranges::max(clocks);
    left = balancer.left();
  }
  CAPTURE(gpu.fixed_seconds, gpu.tail_seconds);
  CHECK(seconds < 0.7 * gpu.seconds_alone());
}

TEST_CASE("In simulated time, ranks with a large overhead get about as many jobs as they can trace") {
  const GpuTiming gpu = GENERATE(from_range(gpus_with_overhead));
  std::vector<Throughput> throughputs(2);
  std::uint64_t done = 0;
  for (int round = 0; round < 100; ++round) {
    const std::array<JobRange, 1> left{{{0, GpuTiming::all_jobs}}};
    const std::uint64_t share = count_jobs(jobs_of_rank(left, throughputs, 0, 0.1));
    done = std::min(share, GpuTiming::jobs_in(0.1));
    for (Throughput& rank : throughputs) {
      rank.set_resident_threads(GpuTiming::threads);
      rank.record(done, gpu.seconds_for(done), done < share ? std::optional(0.1) : std::nullopt);
    }
  }
  CAPTURE(gpu.fixed_seconds, gpu.tail_seconds);
  CHECK(100 * done > 95 * GpuTiming::jobs_in(0.1));
}

TEST_CASE("A device takes a job for each resident thread, unless that is more than its share of the queue") {
  std::array<Throughput, 2> throughputs;
  for (Throughput& throughput : throughputs) throughput.set_resident_threads(100000);
  CHECK(LoadBalancer({{0, 1000000}}, throughputs, 0.1).take(0, 0) == JobRange{0, 100000});
  CHECK(LoadBalancer({{0, 80000}}, throughputs, 0.1).take(0, 0) == JobRange{0, 40000});
}

TEST_CASE("A device's launches follow its overhead as that grows, and not the time that its jobs take") {
  std::array<Throughput, 2> throughputs;
  double seconds = 0;
  // It traces all that it is given, as a wavefront with room for all their paths does.
  const auto jobs_after_rounds = [&](double overhead) {
    std::uint64_t jobs = 0;
    for (int round = 0; round < 100; ++round) {
      LoadBalancer balancer({{0, 10000000000}}, throughputs, 0.1);
      const JobRange range = balancer.take(0, 0);
      jobs = range.end - range.begin;
      seconds = static_cast<double>(jobs) / 2e7 + overhead;
      balancer.report(0, range, jobs, seconds);
    }
    return jobs;
  };
  CHECK(jobs_after_rounds(0.001) > 1900000);
  CHECK(seconds < 0.101);
  CHECK(jobs_after_rounds(0.3) > 5000000);
  CHECK(seconds < 1.21);
}

TEST_CASE("The work of a slow device's or rank's first launch is not taken for overhead") {
  constexpr double speed = 3e4;
  const std::vector<JobRange> jobs{{0, 10000000000}};
  const bool of_ranks = GENERATE(false, true);
  std::array<Throughput, 2> throughputs;
  for (int round = 0; round < 20; ++round) {
    const JobRange share =
        of_ranks ? jobs_of_rank(jobs, throughputs, 0, 0.1).front() : LoadBalancer(jobs, throughputs, 0.1).take(0, 0);
    const double seconds = static_cast<double>(share.end - share.begin) / speed;
    CHECK(seconds < 0.13);
    throughputs[0].record(share.end - share.begin, seconds);
  }
}

TEST_CASE("A thousand ranks of unequal speed take each job once, and leave few gaps") {
  constexpr std::uint64_t jobs = std::uint64_t{1} << 39;
  const auto speed = [](std::size_t rank) { return 1e8 * static_cast<double>(1 + rank % 7); };
  std::vector<Throughput> throughputs(1000);
  std::vector<JobRange> left{{0, jobs}};
  std::uint64_t traced = 0;
  double seconds = 0;
  while (!left.empty()) {
    const std::vector<Throughput> agreed = throughputs;
    std::vector<JobRange> done;
    double longest = 0;
    for (std::size_t rank = 0; rank < throughputs.size(); ++rank) {
      const auto own = part_of(jobs_of_rank(left, agreed, rank, 0.1), 0, static_cast<std::uint64_t>(0.1 * speed(rank)));
      const double taken = static_cast<double>(count_jobs(own)) / speed(rank);
      throughputs[rank].record(count_jobs(own), taken);
      longest = std::max(longest, taken);
      done.insert(done.end(), own.begin(), own.end());
    }
    traced += count_jobs(done);
    seconds += longest;
    left = subtract(left, done);
    REQUIRE(left.size() < 2 * throughputs.size());
  }
  CHECK(traced == jobs);
  CHECK(seconds < 1.01 * jobs / 4e11);
}

}  // namespace warpath::test
