#include "test/tune/simulated_gpu.h"

#include <algorithm>
#include <cmath>

#include <warpath/error.h>

namespace warpath::test {
namespace {

constexpr std::uint64_t pixels = 1280 * 720;

void refuse_if(bool wrong, const char* reason) {
  if (wrong) throw Error(reason);
}

double loss(double weight, double distance) { return 1 / (1 + weight * distance * distance); }

// Refill and shade lie along a slanting valley, which is hard for steps along one axis at a time.
double threshold_factor(const LaunchReport& launch) {
  const double refill = launch.refill - 19;
  const double shade = launch.shade > 0 ? launch.shade - 10 : 0;
  return loss(0.004, launch.shading_warps > 0 ? launch.shading_warps - 6 : 0) * loss(0.002, refill + shade) *
         loss(0.0003, refill - shade) * loss(0.002, launch.leaf - 9) *
         loss(0.001, launch.triangle > 0 ? launch.triangle - 4 : 0) *
         loss(0.006, launch.batch > 0 ? std::log2(launch.batch / 64.0) : 0) *
         loss(0.02, launch.paths > 0 ? std::log2(launch.paths) - 20 : 0) * (launch.lanes == 16 ? 0.6 : 1) *
         (launch.shade_block > 0 && launch.shade_block != 128 ? 0.97 : 1) *
         (launch.shade_registers > 0 && launch.shade_registers != 80 ? 0.97 : 1);
}

}  // namespace

std::vector<int> SimulatedGpu::register_caps(const Tuning& /*tuning*/) { return {64, 72, 80, 96}; }

// A kernel goes to the compiler thread that is free first. A waiting caller compiles it, unless a thread has begun it.
void SimulatedGpu::precompile(const Tuning& tuning, bool wait) {
  const LaunchReport launch = resolve(tuning);
  const auto kernel =
      std::tuple(launch.scheduler, launch.loop, launch.layout, launch.stack, launch.registers, launch.shade_registers);
  const auto [entry, is_new] = kernel_ready_at_.try_emplace(kernel, 0);
  if (is_new) {
    double& free_at = *std::ranges::min_element(compiler_free_at);
    entry->second = free_at = std::max(free_at, now_) + compile_seconds;
  }
  if (!wait) return;
  entry->second = std::min(entry->second, now_ + compile_seconds);
  now_ = std::max(now_, entry->second);
}

LaunchReport SimulatedGpu::resolve(const Tuning& given) {
  validate(Plan{.tuning = given});
  Tuning tuning = given;
  if (tuning.scheduler == Scheduler::automatic) tuning.scheduler = Scheduler::persistent;
  const bool grid = tuning.scheduler == Scheduler::grid;
  const bool exchange = tuning.scheduler == Scheduler::exchange;
  const bool wave = !grid && !exchange && tuning.scheduler != Scheduler::persistent;
  const bool wavefront = tuning.scheduler == Scheduler::wavefront;
  const int registers = tuning.registers.value_or(72);
  refuse_if(std::ranges::count(register_caps(tuning), registers) == 0, "--registers: no such kernel was compiled");
  refuse_if(grid && tuning.blocks_per_sm, "--blocks-per-sm: the GPU places the blocks");
  const int threads = 65536 / registers / 32 * 32;
  const int block = tuning.block.value_or(grid ? 64 : threads);
  const int blocks = tuning.blocks_per_sm.value_or(std::max(1, threads / block));
  refuse_if(block * blocks > threads, "--block: too many threads for an SM");
  const auto threshold = [&](std::optional<int> value, int usual) {
    return tuning.classic ? 1 : value.value_or(usual);
  };
  return {.scheduler = tuning.scheduler,
          .loop = tuning.loop.value_or(Loop::while_while),
          .layout = tuning.layout.value_or(tuning.classic ? TreeLayout::bvh2 : TreeLayout::bvh4),
          .builder = tuning.builder == TreeBuilder::sah ? TreeBuilder::sah : TreeBuilder::sbvh,
          .kernel = "standard",
          .sms = 132,
          .block = block,
          .blocks_per_sm = blocks,
          .registers = registers,
          .stack = tuning.stack.value_or(StackPlace::local),
          .spill_bytes = 4 * (96 - registers),
          .occupancy = block * blocks / 2048.0,
          .limiter = blocks < threads / block ? "blocks-per-sm" : "registers",
          .calculator_block = threads,
          .paths = wave ? tuning.paths.value_or(1 << 22) : 0,
          .batch = grid || exchange ? 0 : tuning.batch.value_or(32),
          .lanes = grid || exchange ? 0 : tuning.lanes.value_or(32),
          .refill = threshold(tuning.refill, 12),
          .shade = wave ? 0 : threshold(tuning.shade, 18),
          .leaf = threshold(tuning.leaf, 6),
          .triangle = tuning.loop == Loop::if_if ? 0 : threshold(tuning.triangle, 6),
          .shading_warps = exchange ? tuning.shading_warps.value_or(10) : 0,
          .shade_block = wavefront ? tuning.shade_block.value_or(256) : 0,
          .shade_registers = wavefront ? tuning.shade_registers.value_or(96) : 0};
}

double SimulatedGpu::true_msamples_per_s(const Tuning& tuning) {
  const LaunchReport launch = resolve(tuning);
  const std::array schedulers{1.0, 0.55, wavefront_factor, 0.8, 0.85};
  const std::array layouts{0.7, 1.0, 0.88};
  return peak_msamples_per_s * threshold_factor(launch) * (1 - std::exp(-4 * launch.occupancy)) / (1 - std::exp(-2)) *
         schedulers.at(static_cast<std::size_t>(launch.scheduler)) *
         layouts.at(static_cast<std::size_t>(launch.layout)) * (launch.loop == Loop::if_if ? 0.96 : 1) *
         (launch.stack == StackPlace::shared ? 0.98 : 1) *
         (launch.block == 128                      ? block_128_factor
          : launch.block < launch.calculator_block ? 0.98
                                                   : 1);
}

double SimulatedGpu::seconds_for(const Tuning& tuning, std::uint64_t samples) {
  return static_cast<double>(samples * pixels) / true_msamples_per_s(tuning) / 1e6;
}

Trial SimulatedGpu::time_trial(const Tuning& tuning, std::uint64_t samples) {
  Trial trial{resolve(tuning), samples * pixels, 6 * samples * pixels, seconds_for(tuning, samples), 0.02, "hash"};
  trial.seconds *= 1 + deviation * std::normal_distribution()(random_);
  if (trees_.emplace(trial.launch.layout, trial.launch.builder).second) now_ += tree_seconds;
  if (loaded_kernels_.emplace(trial.launch.scheduler, trial.launch.registers).second) trial.seconds += 0.05;
  if (tamper) tamper(trial);
  now_ += trial.seconds + 0.001;
  return trials.emplace_back(trial);
}

std::optional<LaneUse> SimulatedGpu::count_lanes(const Tuning& tuning, std::uint64_t samples) {
  refuse_if(tuning.layout == TreeLayout::bvh8, "no counting build");
  now_ += 1.5 * seconds_for(tuning, samples);
  return LaneUse{0.75, 0.25, 0.625, 0.5};
}

std::optional<Clocks> SimulatedGpu::read_clocks() {
  return trials.size() < 40 ? Clocks{1980, 2619} : Clocks{1755, 2619, {"power cap"}};
}

}  // namespace warpath::test
