// The trees of many worlds in a device's memory. They share the rows of the meshes, which each world's top level
// follows.
#pragma once

#include "host/backend/device_vector.h"
#include "host/backend/motion/stage_runner.h"
#include "host/backend/motion/world_stages.h"
#include "host/backend/resident_scene.h"

namespace warpath {

// The scene must outlive it.
class ResidentWorlds {
 public:
  explicit ResidentWorlds(ResidentScene& scene) : scene_(scene), device_(scene.device()) {}

  // False if the scene has got another tree since build().
  bool has_its_tree() const { return scene_.tree() == tree_; }

  // `poses` is on the device, has passed CheckPoses, and has a matrix for each dynamic instance of each world. The
  // scene's tree must be a bvh4, and becomes that of world 0.
  void build(const PoseMatrix* poses, std::uint32_t worlds);

  bvh::View tree_of(std::uint32_t world) const;

 private:
  void list_instances();
  void make_room(std::uint32_t worlds);

  ResidentScene& scene_;
  Device& device_;
  std::shared_ptr<const ResidentTree> tree_;
  std::uint32_t worlds_ = 0;
  WorldArrays arrays_{};
  std::optional<StageRunner> runner_;

  DeviceVector<WorldInstance> instances_;
  DeviceVector<Box> mesh_boxes_, bounds_;
  std::array<DeviceVector<Box>, 2> boxes_;  // of one level and the next, in turns
  std::array<DeviceVector<std::uint64_t>, 2> keys_;
  std::array<DeviceVector<std::uint32_t>, 2> values_;
};

}  // namespace warpath
