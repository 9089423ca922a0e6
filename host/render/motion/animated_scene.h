// A DeviceScene's animation. A frame depends on its own time alone, never on the frames before it.
#pragma once

#include "host/backend/motion/resident_animation.h"
#include "host/backend/motion/resident_variants.h"
#include "host/render/motion/moving_scene.h"

namespace warpath {

class AnimatedScene final : public MovingScene {
 public:
  // `state` holds `source`, compiled.
  AnimatedScene(DeviceScene::State& state, const Scene& source);

  std::size_t nodes() const { return animation_.nodes.size(); }

  void begin(std::span<Settings> views) override;
  void edited() override;
  void update() override;
  Features features() const override;
  bool has_other_light() const override;
  void place(std::size_t device) override;
  std::map<std::string, std::string> describe() const override;
  std::array<OtherFrame, 2> other_frames() const override { return residents_.at(0).animation.other_frames(); }

 private:
  struct Resident {
    ResidentAnimation animation;
    ResidentVariants variants;
    std::uint64_t frame = 0;  // the `frames_` that it shows
  };

  bool blurs() const;
  void pose_cameras(std::span<Settings> views) const;
  bool pose_materials();
  std::optional<Triangle> deformed_corners(const FrameKeys& frame, std::uint32_t id, std::uint32_t key) const;
  void pose_lights(const FrameKeys& frame);
  std::vector<Light> lights_at(double time) const;

  DeviceScene::State& state_;
  Animation animation_;
  CompiledDeformers deformers_;

  FrameTiming timing_;
  std::optional<FrameKeys> frame_;  // absent while it is out of date
  std::uint64_t frames_ = 0;
  std::string materials_hash_;  // of those that are compiled, if they are posed
  std::vector<SceneVariant> instants_;
  std::map<std::size_t, Resident> residents_;
};

}  // namespace warpath
