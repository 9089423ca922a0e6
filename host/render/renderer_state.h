// What a Renderer keeps between calls.
#pragma once

#include <tbb/task_arena.h>

#include "host/backend/resident_scene.h"
#include "host/render/choose_launch.h"
#include "host/render/exposure.h"

namespace warpath {

struct Renderer::State {
  using TreeKind = std::pair<TreeLayout, TreeBuilder>;

  explicit State(const DeviceChoice& choice);

  Workload workload(const Settings& settings) const;

  // Plants the launch's tree, building and uploading what is missing, and adds the time of that to `rendering`.
  Rig prepare(const ChosenLaunch& launch, Rendering& rendering);

  // An image with its size and provenance, but no channels.
  Image blank_image(const Settings& settings, const Plan& plan, const LaunchReport& launch) const;

  // The film of trials, empty and ready for this launch.
  Exposure& trial_exposure(const Settings& settings, const ChosenLaunch& launch);

  int threads;
  tbb::task_arena arena;
  std::unique_ptr<Device> device;
  std::string fallback_reason;

  CompiledScene scene;
  std::string scene_hash;
  std::map<std::string, std::string> lighting;
  double compile_seconds = 0;

  std::optional<ResidentScene> resident;
  std::map<TreeKind, std::weak_ptr<const ResidentTree>> trees;

  // Kept by trials. The hashes are of that film's images, by their count of samples and their checksum.
  std::set<std::shared_ptr<const ResidentTree>> kept_trees;
  std::optional<Exposure> trial_film;
  std::string trial_settings;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> trial_hashes;
};

}  // namespace warpath
