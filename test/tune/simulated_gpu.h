// A GPU whose speed is a known function of its launch, with noisy timings and a clock of its own.
// It refuses what a real one does: a launch that does not fit, a kernel that is not compiled, an option of no use.
#pragma once

#include <random>

#include <warpath/sweep.h>

namespace warpath::test {

class SimulatedGpu final : public Testbed {
 public:
  explicit SimulatedGpu(unsigned seed = 1) : random_(seed) {}

  // The fastest persistent while-while launch, and the fastest of all unless `wavefront_factor` is above 1.
  static Tuning optimum() {
    return {.registers = 64, .batch = 64, .refill = 19, .shade = 10, .leaf = 9, .triangle = 4};
  }

  double true_msamples_per_s(const Tuning& tuning);

  double peak_msamples_per_s = 500;
  double deviation = 0.003;
  double wavefront_factor = 0.9;
  double block_128_factor = 0.98;
  double tree_seconds = 2;
  double compile_seconds = 0;
  std::vector<double> compiler_free_at = std::vector<double>(15);  // one for each thread
  std::function<void(Trial&)> tamper;                              // sees each trial last, and may throw
  std::vector<Trial> trials;

  Machine machine() override { return {"Simulated GPU", true, "580.65", 1980}; }
  LaunchReport resolve(const Tuning& given) override;
  std::vector<int> register_caps(const Tuning& tuning) override;
  Trial time_trial(const Tuning& tuning, std::uint64_t samples) override;
  std::optional<LaneUse> count_lanes(const Tuning& tuning, std::uint64_t samples) override;
  std::optional<Clocks> read_clocks() override;
  double now() override { return now_; }
  void precompile(const Tuning& tuning, bool wait) override;

 private:
  double seconds_for(const Tuning& tuning, std::uint64_t samples);

  std::mt19937 random_;
  double now_ = 100;
  std::set<std::pair<TreeLayout, TreeBuilder>> trees_;
  std::set<std::pair<Scheduler, int>> loaded_kernels_;
  std::map<std::tuple<Scheduler, Loop, TreeLayout, StackPlace, int, int>, double> kernel_ready_at_;
};

}  // namespace warpath::test
