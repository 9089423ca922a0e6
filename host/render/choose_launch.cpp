#include "host/render/choose_launch.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include <warpath/names.h>

#include "host/render/default_tuning.h"
#include "host/render/tree_manager.h"

namespace warpath {
namespace {

bool uses_wave(Scheduler scheduler) { return scheduler == Scheduler::wavefront || scheduler == Scheduler::cooperative; }

// Enough that a round's tail is short beside the round.
int default_paths(const Device& device, const ChosenKernel& kernel) {
  return device.is_gpu() ? static_cast<int>(std::bit_floor(32768U * kernel.report.sms)) : 32768;
}

// Where finding a light is a long search, shading outweighs traversal, and fewer spills beat more warps.
constexpr int roomy_registers = 96;

bool has_many_lights(const Workload& workload) { return workload.light_nodes >= 64; }

ChosenKernel choose_kernel(Device& device, const KernelRequest& request, const Workload& workload) {
  Tuning tuning = request.tuning;
  const bool has_room = std::ranges::count(device.register_caps(request), roomy_registers) > 0;
  if (!tuning.registers && has_room && has_many_lights(workload)) tuning.registers = roomy_registers;
  return device.choose_kernel({request.scheduler, request.features, request.layout, tuning});
}

WarpTuning default_exchange(const ChosenKernel& kernel, const Workload& workload) {
  const double share = has_many_lights(workload)            ? 0
                       : kernel.features == feature::matte  ? matte_shading_share
                       : kernel.features == feature::opaque ? opaque_shading_share
                                                            : rich_shading_share;
  const int warps = kernel.main.block / 32;
  WarpTuning tuning = exchange_tuning;
  tuning.shading_warps = std::lround(share * warps);
  tuning.paths_per_lane = kernel.paths_per_lane;
  return tuning;
}

WarpTuning default_tuning(const ChosenKernel& kernel, const Workload& workload) {
  if (kernel.scheduler == Scheduler::grid) return grid_tuning;
  if (kernel.scheduler == Scheduler::exchange) return default_exchange(kernel, workload);
  if (uses_wave(kernel.scheduler)) return wave_tuning;
  if (has_many_lights(workload)) return many_lights_tuning;
  if (kernel.features == feature::matte) return matte_tuning;
  return kernel.features == feature::opaque ? opaque_tuning : rich_tuning;
}

WarpTuning choose_tuning(const Tuning& wanted, const ChosenKernel& kernel, const Workload& workload) {
  WarpTuning tuning = wanted.classic ? classic_tuning : default_tuning(kernel, workload);
  tuning.batch = wanted.batch.value_or(tuning.batch);
  tuning.lanes = wanted.lanes.value_or(tuning.lanes);
  tuning.refill = wanted.refill.value_or(tuning.refill);
  tuning.shade = wanted.shade.value_or(tuning.shade);
  tuning.leaf = wanted.leaf.value_or(tuning.leaf);
  tuning.triangle = wanted.triangle.value_or(tuning.triangle);
  tuning.shading_warps = wanted.shading_warps.value_or(tuning.shading_warps);
  // A convoy of more than two thirds of the shading warps waits longer than it saves. Matte shading needs none.
  if (kernel.features != feature::matte)
    tuning.barrier_size = std::bit_floor(std::max(tuning.shading_warps * 2 / 3, 1U));
  tuning.if_if = wanted.loop == Loop::if_if;
  return tuning;
}

}  // namespace

KernelRequest request_for(const Tuning& tuning, const Workload& workload) {
  const Scheduler automatic = tuning.shading_warps ? Scheduler::exchange : Scheduler::persistent;
  return {tuning.scheduler == Scheduler::automatic ? automatic : tuning.scheduler, workload.features,
          tuning.layout.value_or(tuning.classic ? TreeLayout::bvh2 : TreeLayout::bvh4), tuning};
}

ChosenLaunch choose_launch(Device& device, const Plan& plan, const Workload& workload) {
  const KernelRequest request = request_for(plan.tuning, workload);
  const ChosenKernel kernel = choose_kernel(device, request, workload);
  const WarpTuning tuning = choose_tuning(plan.tuning, kernel, workload);
  const bool has_queue = kernel.scheduler != Scheduler::grid && kernel.scheduler != Scheduler::exchange;
  LaunchReport report = kernel.report;
  report.scheduler = kernel.scheduler;
  report.loop = tuning.if_if ? Loop::if_if : Loop::while_while;
  report.layout = request.layout;
  report.builder = choose_builder(device, plan, workload, request.layout);
  report.kernel = kernel.features == feature::matte      ? "matte"
                  : kernel.features == feature::opaque   ? "opaque"
                  : kernel.features == feature::standard ? "standard"
                                                         : "general";
  report.paths = uses_wave(kernel.scheduler) ? plan.tuning.paths.value_or(default_paths(device, kernel)) : 0;
  report.batch = has_queue ? static_cast<int>(tuning.batch) : 0;
  report.lanes = has_queue ? tuning.lanes : 0;
  report.refill = tuning.refill;
  report.shade = uses_wave(kernel.scheduler) ? 0 : tuning.shade;
  report.leaf = tuning.leaf;
  report.triangle = tuning.if_if ? 0 : tuning.triangle;
  report.shading_warps = static_cast<int>(tuning.shading_warps);
  return {kernel, tuning, report};
}

std::string describe(const LaunchReport& launch) {
  return fmt::format("{} {} on {} ({}), {} kernel, {} x {} blocks of {}, {} registers", name_of(launch.scheduler),
                     name_of(launch.loop), name_of(launch.layout), name_of(launch.builder), launch.kernel, launch.sms,
                     launch.blocks_per_sm, launch.block, launch.registers);
}

}  // namespace warpath
