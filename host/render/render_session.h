// One render on all its devices and ranks.
//
// Work goes in rounds, after each of which every rank knows exactly which jobs are done. In a team, every rank makes
// the same calls with the same arguments, except where a comment says otherwise.
#pragma once

#include "host/distribute/load_balancer.h"
#include "host/render/film_state.h"
#include "host/render/launcher.h"
#include "host/render/tree_manager.h"

namespace warpath {

struct WorkCounts {
  std::uint64_t jobs = 0;
  std::uint64_t rays = 0;
  std::uint64_t lost = 0;
  std::uint64_t capped = 0;
  std::uint64_t launches = 0;
  double longest_launch_seconds = 0;
  double seconds = 0;

  // These describe one rank's round, and add_concurrent() ignores them.
  std::uint64_t untraced = 0;          // jobs of its share that the deadline left
  std::uint64_t resident_threads = 0;  // of all its devices

  // Adds work that ran at the same time as this, so the longer time counts.
  void add_concurrent(const WorkCounts& other);
};

class RenderSession {
 public:
  using ChooseLaunch = std::function<ChosenLaunch(Device&)>;

  // Each launch is for the scene at the same index, and came from `choose`. Gives the film empty sums on those devices.
  RenderSession(std::span<const ChosenLaunch> launches, std::vector<ResidentScene*> scenes, TreeManager& trees,
                Film::State& film, ChooseLaunch choose);

  // Replaces each device's launch, for a render that has turned out to need another kernel.
  void choose_again(const ChooseLaunch& choose);

  // Runs a short launch on each device, and empties the film again. Returns the jobs of a round under Plan::benchmark.
  std::uint64_t warm_up(JobRange planned);

  // Continues from rank 0's checkpoint of this same render, or from nothing if that is null.
  void load(const Image* checkpoint);

  // Rounds trace one block at a time. The block must hold none of the jobs that are done.
  void begin_block(const JobBlock& block);
  bool block_is_done() const { return left_.empty(); }

  // Traces from the start of what is left of the block: at least one job, at most `max_jobs`, for about `seconds`.
  void trace(std::optional<double> seconds, std::uint64_t max_jobs = UINT64_MAX);

  // A stop leaves gaps among the samples, where devices shared a round or a group is unfinished. A checkpoint without
  // gaps can be resumed to any higher count. This traces gaps for one round, and returns false if there were none.
  bool close_gaps(double seconds);

  // Gives each device its specialised kernel, if that has become ready. It starts the compiler if the render has enough
  // `seconds_left`. Ranks need not agree on this.
  void swap_in_kernels(double seconds_left);

  // The combined speed of all ranks in the last rounds.
  double jobs_per_second() const;

  Film::State& film() const { return film_; }
  const std::vector<JobRange>& done() const { return film_.provenance.jobs; }
  Team* team() const { return film_.context.state().team(); }

  // The first device's launch and tree, as they are now.
  LaunchReport launch_report() const;

  // Since the session began.
  const WorkCounts& counts() const { return counts_; }
  const std::vector<std::uint64_t>& jobs_by_device() const { return jobs_by_device_; }
  const std::vector<std::uint64_t>& jobs_by_rank() const { return jobs_by_rank_; }

 private:
  // The jobs here are numbered within the block.
  void trace_round(const std::vector<JobRange>& jobs, std::optional<double> seconds);

  // On this rank's devices. Leaves in `jobs` those that were traced.
  WorkCounts trace_on_devices(std::vector<JobRange>& jobs, std::optional<double> seconds);

  std::vector<ResidentScene*> scenes_;
  TreeManager& trees_;
  Film::State& film_;
  ChooseLaunch choose_;
  std::vector<Launcher> launchers_;
  std::vector<Throughput> device_throughputs_, rank_throughputs_;

  JobBlock block_;
  std::vector<JobRange> left_;       // of the block
  std::uint64_t end_of_traced_ = 0;  // in the block

  WorkCounts counts_;
  std::vector<std::uint64_t> jobs_by_device_, jobs_by_rank_;
};

}  // namespace warpath
