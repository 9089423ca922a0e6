// What makes a DeviceScene differ from its compiled form at a render: an animation, or many worlds.
//
// Such a scene always has a bvh4, and keeps the one that it starts on.
#pragma once

#include <array>

#include <warpath/context.h>

#include "host/backend/motion/flow.h"
#include "host/compile/motion/scene_variant.h"

namespace warpath {

// The scene's state must outlive it.
class MovingScene {
 public:
  MovingScene() = default;
  MovingScene(const MovingScene&) = delete;
  MovingScene& operator=(const MovingScene&) = delete;
  virtual ~MovingScene() = default;

  // Before a render: takes what it needs from the views, and poses their cameras. Throws if it cannot serve them.
  virtual void begin(std::span<Settings> views) = 0;

  // The scene's materials, lights, sky or instances have been replaced.
  virtual void edited() = 0;

  // Brings the compiled scene up to date, if it is not. Call it before the scene is uploaded.
  virtual void update() = 0;

  // After update(): what a kernel needs beyond the compiled scene's features.
  virtual Features features() const = 0;

  // Whether some time or world may have light that the compiled scene lacks.
  virtual bool has_other_light() const = 0;

  // After the scene is on that device, with a tree.
  virtual void place(std::size_t device) = 0;

  // For Provenance::settings.
  virtual std::map<std::string, std::string> describe() const = 0;

  // The geometry of the next and the previous frame on the first device, if the views want the flow.
  virtual std::array<OtherFrame, 2> other_frames() const { return {}; }

 protected:
  static Features features_of(std::span<const SceneVariant> variants, const CompiledScene& scene);
};

// Throws if a view needs an animation or worlds that the scene lacks.
void require_motion(std::span<const Settings> views, bool has_animation, std::uint32_t worlds);

}  // namespace warpath
