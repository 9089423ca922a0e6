#include "host/render/choose_launch.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/names.h>

#include "host/backend/tuning/options.h"
#include "host/render/default_tuning.h"
#include "host/render/tree_manager.h"

namespace warpath {
namespace {

bool uses_wave(Scheduler scheduler) { return scheduler == Scheduler::wavefront || scheduler == Scheduler::cooperative; }

// Enough that a round's tail is short beside the round.
int default_paths(const Device& device, const ChosenKernel& kernel) {
  return device.is_gpu() ? static_cast<int>(std::bit_floor(32768U * kernel.report.sms)) : 32768;
}

// With a deep light tree, shading costs more than traversal.
bool has_many_lights(const Workload& workload) { return workload.light_nodes >= 64; }

bool is_matte(const Workload& workload) { return (workload.features & (feature::glossy | feature::textures)) == 0; }
bool is_opaque(const Workload& workload) {
  return (workload.features & (feature::transmission | feature::coatings)) == 0;
}

// The exchange kernel is the faster on a GPU, unless its blocks are too small to share much work. It is precompiled
// only for the default layout and arithmetic, and no render should wait for a compiler unless it asks to.
Scheduler automatic_scheduler(const Device& device, const Tuning& tuning) {
  constexpr int min_block = 256;
  if (!honours(Scheduler::persistent, tuning)) return Scheduler::exchange;
  const bool is_precompiled =
      tuning.layout.value_or(TreeLayout::bvh4) == TreeLayout::bvh4 && device.arithmetic() != "exact";
  const bool is_faster = is_precompiled && tuning.block.value_or(min_block) >= min_block && !tuning.blocks_per_sm;
  return is_faster && honours(Scheduler::exchange, tuning) ? Scheduler::exchange : Scheduler::persistent;
}

KernelRequest request_for(Scheduler scheduler, const Tuning& tuning, const Workload& workload, bool wait) {
  // Where shading costs most, fewer spills gain more than more warps.
  const bool wants_registers =
      has_many_lights(workload) && (scheduler == Scheduler::persistent || scheduler == Scheduler::grid);
  return {.scheduler = scheduler,
          .features = workload.features | (tuning.loop == Loop::if_if ? feature::if_if : 0),
          .layout = layout_for(tuning),
          .tuning = tuning,
          .wait = wait,
          .default_registers = wants_registers ? std::optional(96) : std::nullopt};
}

// A block size that only the persistent kernel can have, or an old GPU, makes `automatic` take that kernel.
ChosenKernel choose_kernel(Device& device, const KernelRequest& request, const Workload& workload) {
  const Tuning& tuning = request.tuning;
  try {
    return device.choose_kernel(request);
  } catch (const Error& error) {
    const bool has_choice = tuning.scheduler == Scheduler::automatic && request.scheduler == Scheduler::exchange &&
                            honours(Scheduler::persistent, tuning);
    if (!has_choice || error.kind() != Error::Kind::input) throw;
    return device.choose_kernel(request_for(Scheduler::persistent, tuning, workload, request.wait));
  }
}

WarpTuning default_exchange(const ChosenKernel& kernel, const Workload& workload) {
  if ((workload.features & feature::instances) != 0)
    return (workload.features & feature::motion_blur) != 0 ? blurred_exchange_tuning : exchange_tuning;
  WarpTuning tuning = exchange_tuning;
  if (!is_matte(workload)) return tuning;
  const int warps = kernel.main.block / 32;
  tuning.leaf = matte_exchange_leaf;
  tuning.shading_warps = has_many_lights(workload) ? 0 : std::lround(matte_shading_share * warps);
  return tuning;
}

WarpTuning default_tuning(const ChosenKernel& kernel, const Workload& workload) {
  if (kernel.scheduler == Scheduler::grid) return grid_tuning;
  if (kernel.scheduler == Scheduler::exchange) return default_exchange(kernel, workload);
  if (uses_wave(kernel.scheduler)) return wave_tuning;
  if (has_many_lights(workload)) return many_lights_tuning;
  return is_matte(workload) ? matte_tuning : is_opaque(workload) ? opaque_tuning : rich_tuning;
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
  tuning.paths_per_lane = kernel.paths_per_lane;
  // A barrier for more than two thirds of the shading warps waits longer than it saves. Matte shading needs none.
  if (!is_matte(workload)) tuning.barrier_size = std::bit_floor(std::max(tuning.shading_warps * 2 / 3, 1U));
  tuning.if_if = wanted.loop == Loop::if_if;
  return tuning;
}

const char* preset_name(Features features) {
  const Features preset = feature::preset_for(features & ~(feature::if_if | feature::guiding));
  return preset == feature::matte      ? "matte"
         : preset == feature::opaque   ? "opaque"
         : preset == feature::standard ? "standard"
                                       : "general";
}

}  // namespace

KernelRequest request_for(const Device& device, const Tuning& tuning, const Workload& workload, bool wait) {
  const bool is_automatic = tuning.scheduler == Scheduler::automatic;
  return request_for(is_automatic ? automatic_scheduler(device, tuning) : tuning.scheduler, tuning, workload, wait);
}

ChosenLaunch choose_launch(Device& device, const Plan& plan, const Workload& workload, bool wait) {
  const KernelRequest request = request_for(device, plan.tuning, workload, wait);
  const ChosenKernel kernel = choose_kernel(device, request, workload);
  const WarpTuning tuning = choose_tuning(plan.tuning, kernel, workload);
  const auto if_used = [&](Axis axis, auto value) {
    return option_of(axis).used_by(kernel.scheduler) ? static_cast<int>(value) : 0;
  };
  LaunchReport report = kernel.report;
  report.scheduler = kernel.scheduler;
  report.loop = tuning.if_if ? Loop::if_if : Loop::while_while;
  report.layout = request.layout;
  report.builder = choose_builder(device, plan, workload, request.layout);
  report.kernel = preset_name(kernel.features);
  report.paths = if_used(Axis::paths, plan.tuning.paths.value_or(default_paths(device, kernel)));
  report.batch = if_used(Axis::batch, tuning.batch);
  report.lanes = if_used(Axis::lanes, tuning.lanes);
  report.refill = tuning.refill;
  report.shade = if_used(Axis::shade, tuning.shade);
  report.leaf = tuning.leaf;
  report.triangle = tuning.if_if ? 0 : tuning.triangle;
  report.shading_warps = static_cast<int>(tuning.shading_warps);
  return {kernel, tuning, report};
}

std::string describe(const LaunchReport& launch) {
  return fmt::format("{} {} on {} ({}), {} kernel{}, {} x {} blocks of {}, {} registers", name_of(launch.scheduler),
                     name_of(launch.loop), name_of(launch.layout), name_of(launch.builder), launch.kernel,
                     launch.specialized ? " (specialised)" : "", launch.sms, launch.blocks_per_sm, launch.block,
                     launch.registers);
}

}  // namespace warpath
