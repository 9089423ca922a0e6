#include "host/render/launcher.h"

#include "host/backend/run_slice.h"
#include "host/system/stopwatch.h"

namespace warpath {

Launcher::Launcher(Device& device, const ChosenLaunch& launch)
    : device_(&device), launch_(launch), counters_(device.allocate(sizeof(Counters))) {
  if (const std::uint64_t size = bytes(launch) - sizeof(Counters); size > 0) scratch_ = device.allocate(size);
}

std::uint64_t Launcher::bytes(const ChosenLaunch& launch) {
  return sizeof(Counters) + launch.kernel.scratch_bytes(launch.report.paths);
}

SliceResult Launcher::trace(const SceneView& scene, const DeviceFilm& film, const JobBlock& block, JobRange jobs,
                            std::optional<double> seconds) const {
  Launch launch{.render = film.render_view(),
                .tuning = launch_.tuning,
                .storage = {static_cast<PathRow*>(scratch_.get()), static_cast<std::uint32_t>(launch_.report.paths)},
                .counters = static_cast<Counters*>(counters_.get())};
  launch.render.scene = scene;
  launch.render.scene.version_1 = film.render_view().scene.version_1;
  const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(jobs.end - jobs.begin, JobSlice::max_jobs));
  const JobSlice slice = JobSlice::of(block, jobs.begin, count, launch.render.width, launch.render.height);
  const Stopwatch stopwatch;
  const Counters counters = run_slice(*device_, launch_.kernel, launch, {slice, seconds});
  return {counters.next_job, counters, stopwatch.seconds()};
}

}  // namespace warpath
