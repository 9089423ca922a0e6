// The lights of an animated scene at one time.
#pragma once

#include <span>

#include "host/scene/animation/pose.h"

namespace warpath {

// In world space, and without those that are hidden then.
inline std::vector<Light> lights_at(const Pose& pose, std::span<const Light> lights) {
  std::vector<Light> shown;
  for (const Light& light : lights) {
    if (std::optional<Light> posed = pose.of(light)) shown.push_back(std::move(*posed));
  }
  return shown;
}

}  // namespace warpath
