// A DeviceScene's worlds; see DeviceScene::set_worlds(). A world's bits do not depend on the others.
#pragma once

#include "host/backend/motion/resident_variants.h"
#include "host/backend/motion/resident_worlds.h"
#include "host/render/motion/moving_scene.h"

namespace warpath {

class ManyWorlds final : public MovingScene {
 public:
  explicit ManyWorlds(DeviceScene::State& state);

  std::uint32_t count() const { return static_cast<std::uint32_t>(worlds_.size()); }

  // These throw, and change nothing, if they refuse their arguments.
  void set_poses(const DeviceArray& poses, void* stream);
  void set_sky(std::span<const std::uint32_t> worlds, const Lighting& lighting);
  void set_lights(std::span<const std::uint32_t> worlds, std::vector<Light> lights, float light_scale);

  // Every world has the scene's again.
  void share_sky();
  void share_lights();

  void begin(std::span<Settings> views) override { require_motion(views, false, count()); }
  void edited() override { variants_.clear(); }
  void update() override;
  Features features() const override;
  bool has_other_light() const override;
  void place(std::size_t device) override;
  std::map<std::string, std::string> describe() const override;

 private:
  struct OwnLights {
    std::vector<Light> lights;
    float scale;
  };

  struct World {
    std::shared_ptr<const CompiledSky> sky;
    std::shared_ptr<const OwnLights> lights;
    std::string sky_hash, lights_hash;
  };

  struct Resident {
    ResidentWorlds worlds;
    ResidentVariants variants;
    DeviceVector<PoseMatrix> poses;  // on any but the first device
    std::uint64_t version = 0;       // of the poses that it shows
  };

  void require_worlds(std::span<const std::uint32_t> worlds) const;
  void check_poses(const PoseMatrix* poses, std::uint32_t count) const;
  const std::vector<PoseMatrix>& host_poses() const;
  std::shared_ptr<const CompiledLights> lights_of(std::uint32_t world) const;
  void build(Resident& resident, std::size_t device);

  DeviceScene::State& state_;
  Device& device_;
  StageRunner runner_;
  std::vector<std::uint32_t> pose_of_;  // by compiled instance, as WorldInstance::pose
  std::uint32_t posed_instances_ = 0;
  DeviceVector<Vec3> extents_;
  DeviceVector<std::uint32_t> fault_;

  DeviceVector<PoseMatrix> poses_, incoming_;
  mutable std::vector<PoseMatrix> host_poses_;  // empty until they are needed
  std::uint64_t version_ = 0;
  std::vector<World> worlds_;
  std::vector<SceneVariant> variants_;  // empty while they are out of date
  std::map<std::size_t, Resident> residents_;
};

}  // namespace warpath
