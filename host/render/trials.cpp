// The Renderer's measurements, for sweeps.
#include <fmt/ranges.h>

#include "host/render/follow_plan.h"
#include "host/render/frame_setup.h"
#include "host/render/renderer_state.h"

namespace warpath {
namespace {

Plan trial_plan(const Settings& settings, const Tuning& tuning, std::uint64_t samples = 1) {
  Plan plan{.samples = samples, .tuning = tuning, .benchmark = true};
  validate(settings);
  validate(plan);
  return plan;
}

// In the slices of Plan::benchmark. `take` is given each.
template <typename Take>
void trace_all(Exposure& exposure, std::uint64_t samples, const Take& take) {
  const std::uint64_t jobs = samples * exposure.pixels();
  for (std::uint64_t first = 0; first < jobs; first += benchmark_slice(exposure)) {
    take(exposure.trace({first, std::min(first + benchmark_slice(exposure), jobs)}, std::nullopt));
  }
}

}  // namespace

Exposure& Renderer::State::trial_exposure(const Settings& settings, const ChosenLaunch& launch) {
  Rendering unreported;
  prepare({&launch, 1}, {.benchmark = true}, settings, unreported);
  const Rig rig = rig_of(launch, *residents.front());
  kept_trees.insert(residents.front()->tree());
  const Crop window = window_of(settings);
  const std::string key = fmt::format(
      "{} {}", describe(settings),
      std::tuple(settings.width, settings.height, window.left, window.top, window.width, window.height, settings.seed));
  if (trial_film && key == trial_settings) {
    trial_film->start_again(rig);
  } else {
    trial_film.emplace(*device, rig, settings, blank_image(settings, {}, launch.report));
    trial_settings = key;
    trial_hashes.clear();
  }
  return *trial_film;
}

LaunchReport Renderer::resolve(const Settings& settings, const Tuning& tuning) {
  return choose_launch(*state_->device, trial_plan(settings, tuning), state_->workload(settings)).report;
}

std::vector<int> Renderer::register_caps(const Settings& settings, const Tuning& tuning) {
  return state_->device->register_caps(request_for(tuning, state_->workload(settings)));
}

Trial Renderer::time_trial(const Settings& settings, const Tuning& tuning, std::uint64_t samples) {
  const ChosenLaunch launch =
      choose_launch(*state_->device, trial_plan(settings, tuning, samples), state_->workload(settings));
  Exposure& exposure = state_->trial_exposure(settings, launch);
  Trial trial{launch.report};
  double busy_seconds = 0;
  trace_all(exposure, samples, [&](const Slice& slice) {
    trial.samples += slice.jobs;
    trial.rays += slice.counters.rays;
    trial.seconds += slice.seconds;
    busy_seconds += static_cast<double>(slice.counters.busy) / Counters::busy_units * 1e-6;
  });
  trial.idle_tail = std::max(1 - busy_seconds / trial.seconds, 0.0);
  std::string& hash = state_->trial_hashes[{samples, exposure.checksum()}];
  if (hash.empty()) hash = pixel_hash(exposure.develop(false));
  trial.pixel_hash = hash;
  return trial;
}

std::optional<LaneUse> Renderer::count_lanes(const Settings& settings, const Tuning& tuning, std::uint64_t samples) {
  Device& device = *state_->device;
  const Workload workload = state_->workload(settings);
  ChosenLaunch launch = choose_launch(device, trial_plan(settings, tuning, samples), workload);
  if (!device.is_gpu()) return std::nullopt;
  // What a warp's lanes do depends on its thresholds and, but for the exchange scheduler, not on the launch's shape.
  const Scheduler scheduler =
      launch.kernel.scheduler == Scheduler::cooperative ? Scheduler::wavefront : launch.kernel.scheduler;
  const auto counting = [&](const Tuning& shape) {
    return device.choose_kernel({scheduler, launch.kernel.features, launch.report.layout, shape, true});
  };
  const bool smaller = scheduler == Scheduler::exchange && launch.report.block < counting({}).report.block;
  launch.kernel = counting(smaller ? Tuning{.block = launch.report.block} : Tuning{});
  launch.tuning.paths_per_lane = launch.kernel.paths_per_lane;

  std::array<Tally, kinds_of_work> tallies{};
  trace_all(state_->trial_exposure(settings, launch), samples, [&](const Slice& slice) {
    for (int kind = 0; kind < kinds_of_work; ++kind) {
      tallies[kind].steps += slice.counters.tallies[kind].steps;
      tallies[kind].lanes += slice.counters.tallies[kind].lanes;
    }
  });
  const auto share = [](Tally tally) {
    return static_cast<double>(tally.lanes) / (32 * std::max(static_cast<double>(tally.steps), 1.0));
  };
  const auto [nodes, triangles, shading] = tallies;
  return LaneUse{share(nodes), share(triangles), share({nodes.steps + triangles.steps, nodes.lanes + triangles.lanes}),
                 share(shading)};
}

}  // namespace warpath
