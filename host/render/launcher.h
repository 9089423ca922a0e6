// Launching a chosen kernel on one device, with the scratch memory that its scheduler needs.
#pragma once

#include "host/render/choose_launch.h"
#include "host/render/device_film.h"

namespace warpath {

struct SliceResult {
  std::uint64_t jobs;  // how many were traced, from the first
  Counters counters;
  double seconds;
};

class Launcher {
 public:
  Launcher(Device& device, const ChosenLaunch& launch);

  // The device memory that such a launcher takes.
  static std::uint64_t bytes(const ChosenLaunch& launch);

  // Traces the block's jobs from `jobs.begin`: at least one, and for about `seconds` at most.
  SliceResult trace(const SceneView& scene, const DeviceFilm& film, const JobBlock& block, JobRange jobs,
                    std::optional<double> seconds) const;

  const ChosenLaunch& launch() const { return launch_; }

  std::uint64_t resident_threads() const {
    return std::uint64_t{1} * launch_.kernel.main.blocks * launch_.kernel.main.block;
  }

  // The jobs of one launch under Plan::benchmark.
  std::uint64_t benchmark_jobs() const { return std::uint64_t{1} << (device_->is_gpu() ? 26 : 20); }

 private:
  Device* device_;
  ChosenLaunch launch_;
  Allocation counters_, scratch_;
};

}  // namespace warpath
