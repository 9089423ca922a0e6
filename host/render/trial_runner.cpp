#include "host/render/trial_runner.h"

#include "host/render/job_blocks.h"
#include "host/render/launcher.h"

namespace warpath {
namespace {

// Traces in the slices of Plan::benchmark, calls `record` with each, and returns the film.
DeviceFilm trace_all(DeviceScene::State& scene, TrialCache& cache, const Settings& settings, const ChosenLaunch& launch,
                     std::uint64_t samples, const std::function<void(const SliceResult&)>& record) {
  Rendering unreported;
  const ResidentScene& resident =
      *scene.prepare({&launch, 1}, {.benchmark = true}, scene.workload(settings), unreported).front();
  cache.trees.insert(resident.tree());
  DeviceFilm film(resident.device(), {&settings, 1}, scene.compiled);
  const Launcher launcher(resident.device(), launch);
  const std::uint64_t pixels = film.render_view().film.pixels;
  for (JobRange left{0, samples * pixels}; left.begin < left.end;) {
    const JobBlock block = first_block(left, pixels, samples, largest_group);
    for (std::uint64_t first = 0; first < block.size(); first += launcher.benchmark_jobs()) {
      const JobRange jobs{first, std::min(first + launcher.benchmark_jobs(), block.size())};
      record(launcher.trace(resident.view(), film, block, jobs, std::nullopt));
    }
    left.begin += block.size();
  }
  return film;
}

}  // namespace

ChosenLaunch choose_trial_launch(DeviceScene::State& scene, const Settings& settings, const Tuning& tuning,
                                 std::uint64_t samples) {
  const Plan plan{.samples = samples, .tuning = tuning, .benchmark = true};
  validate(settings);
  validate(plan);
  return choose_launch(scene.context.state().first_device(), plan, scene.workload(settings), true);
}

Trial run_timed_trial(DeviceScene::State& scene, TrialCache& cache, const Settings& settings, const Tuning& tuning,
                      std::uint64_t samples) {
  const ChosenLaunch launch = choose_trial_launch(scene, settings, tuning, samples);
  Trial trial{launch.report};
  double busy_seconds = 0;
  const DeviceFilm film = trace_all(scene, cache, settings, launch, samples, [&](const SliceResult& slice) {
    trial.samples += slice.jobs;
    trial.rays += slice.counters.rays;
    trial.seconds += slice.seconds;
    busy_seconds += static_cast<double>(slice.counters.busy) / Counters::busy_units * 1e-6;
  });
  trial.idle_tail = std::max(1 - busy_seconds / trial.seconds, 0.0);
  const RenderView& view = film.render_view();
  std::string& hash = cache.hashes[{view.width, view.height, samples, film.checksum()}];
  if (hash.empty()) {
    const Provenance provenance{.jobs = {{0, trial.samples}}};
    hash = pixel_hash(film.develop(0, {.width = view.width, .height = view.height, .provenance = provenance}, false));
  }
  trial.pixel_hash = hash;
  return trial;
}

std::optional<LaneUse> run_counting_trial(DeviceScene::State& scene, TrialCache& cache, const Settings& settings,
                                          const Tuning& tuning, std::uint64_t samples) {
  Device& device = scene.context.state().first_device();
  ChosenLaunch launch = choose_trial_launch(scene, settings, tuning, samples);
  if (!device.is_gpu()) return std::nullopt;
  // What a warp's lanes do depends on its thresholds and, but for the exchange scheduler, not on the launch's shape.
  const Scheduler scheduler =
      launch.kernel.scheduler == Scheduler::cooperative ? Scheduler::wavefront : launch.kernel.scheduler;
  const auto counting = [&](std::optional<int> block) {
    const Tuning shape{.block = block, .specialize = tuning.specialize};
    const Features features = scene.workload(settings).features | feature::if_if;
    return device.choose_kernel({scheduler, features, launch.report.layout, shape, true, true});
  };
  const bool smaller = scheduler == Scheduler::exchange && launch.report.block < counting({}).report.block;
  launch.kernel = counting(smaller ? std::optional(launch.report.block) : std::nullopt);
  launch.tuning.paths_per_lane = launch.kernel.paths_per_lane;

  std::array<Tally, kinds_of_work> tallies{};
  trace_all(scene, cache, settings, launch, samples, [&](const SliceResult& slice) {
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
