// The measurements of a sweep, on the first device.
#pragma once

#include <warpath/render.h>

#include "host/render/scene_state.h"

namespace warpath {

// What trials keep, so that repeating one costs only its launches.
struct TrialCache {
  std::set<std::shared_ptr<const ResidentTree>> trees;

  // Pixel hashes, by the film's width, height, samples and checksum.
  std::map<std::array<std::uint64_t, 4>, std::string> hashes;
};

// The launch of a trial. It waits for a specialised kernel.
ChosenLaunch choose_trial_launch(DeviceScene::State& scene, const Settings& settings, const Tuning& tuning,
                                 std::uint64_t samples);

// As Renderer::time_trial() and Renderer::count_lanes().
Trial run_timed_trial(DeviceScene::State& scene, TrialCache& cache, const Settings& settings, const Tuning& tuning,
                      std::uint64_t samples);
std::optional<LaneUse> run_counting_trial(DeviceScene::State& scene, TrialCache& cache, const Settings& settings,
                                          const Tuning& tuning, std::uint64_t samples);

}  // namespace warpath
