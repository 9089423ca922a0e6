#include "host/render/choose_launch.h"

#include <fmt/format.h>

#include <warpath/names.h>

namespace warpath {
namespace {

// Spatial splits and reinsertion cost a core about this long for a triangle, and save about a sixth of the render.
constexpr double sbvh_seconds_per_triangle = 6e-6;
constexpr double sbvh_saving = 1.0 / 6;

// Rough speeds: only their order of magnitude matters.
constexpr double gpu_samples_per_second = 3e8;
constexpr double core_samples_per_second = 3e5;

TreeBuilder choose_builder(const Device& device, const Plan& plan, const Workload& workload) {
  if (plan.tuning.builder != TreeBuilder::automatic) return plan.tuning.builder;
  if (plan.benchmark) return TreeBuilder::sbvh;
  const std::uint64_t samples = workload.pixels * plan.samples.value_or(Plan::max_samples) / plan.shards;
  const double speed = device.is_gpu() ? gpu_samples_per_second : core_samples_per_second * workload.threads;
  const double seconds = std::min(static_cast<double>(samples) / speed, plan.time_limit.value_or(infinity));
  const double cost = sbvh_seconds_per_triangle * static_cast<double>(workload.triangles) / workload.threads;
  return seconds * sbvh_saving > cost ? TreeBuilder::sbvh : TreeBuilder::sah;
}

WarpTuning choose_tuning(const Tuning& wanted, Features kernel) {
  WarpTuning tuning = wanted.classic ? classic_tuning : kernel == feature::matte ? matte_tuning : rich_tuning;
  tuning.batch = wanted.batch.value_or(tuning.batch);
  tuning.lanes = wanted.lanes.value_or(tuning.lanes);
  tuning.refill = wanted.refill.value_or(tuning.refill);
  tuning.shade = wanted.shade.value_or(tuning.shade);
  tuning.leaf = wanted.leaf.value_or(tuning.leaf);
  tuning.triangle = wanted.triangle.value_or(tuning.triangle);
  tuning.if_if = wanted.loop == Loop::if_if;
  return tuning;
}

}  // namespace

ChosenLaunch choose_launch(Device& device, const Plan& plan, const Workload& workload) {
  const TreeLayout layout = plan.tuning.layout.value_or(plan.tuning.classic ? TreeLayout::bvh2 : TreeLayout::bvh4);
  const ChosenKernel kernel = device.choose_kernel(workload.features, layout, plan.tuning);
  const WarpTuning tuning = choose_tuning(plan.tuning, kernel.features);
  return {kernel,
          tuning,
          {.scheduler = plan.tuning.scheduler,
           .loop = tuning.if_if ? Loop::if_if : Loop::while_while,
           .layout = layout,
           .builder = choose_builder(device, plan, workload),
           .kernel = kernel.features == feature::matte      ? "matte"
                     : kernel.features == feature::standard ? "standard"
                                                            : "general",
           .sms = kernel.sms,
           .block = kernel.block,
           .blocks_per_sm = kernel.blocks_per_sm,
           .registers = kernel.registers,
           .batch = static_cast<int>(tuning.batch),
           .lanes = tuning.lanes,
           .refill = tuning.refill,
           .shade = tuning.shade,
           .leaf = tuning.leaf,
           .triangle = tuning.triangle}};
}

std::string describe(const LaunchReport& launch) {
  return fmt::format("{} {} on {} ({}), {} kernel, {} x {} blocks of {}, {} registers", name_of(launch.scheduler),
                     name_of(launch.loop), name_of(launch.layout), name_of(launch.builder), launch.kernel, launch.sms,
                     launch.blocks_per_sm, launch.block, launch.registers);
}

}  // namespace warpath
