// The lights and the sky of one world, or of one part of the shutter's time.
#pragma once

#include <memory>

#include "host/compile/compiled_scene.h"

namespace warpath {

// A null part is the scene's own.
struct SceneVariant {
  std::shared_ptr<const CompiledLights> lights;
  std::shared_ptr<const CompiledSky> sky;

  const CompiledLights& lights_in(const CompiledScene& scene) const { return lights ? *lights : scene.lights; }
  const CompiledSky& sky_in(const CompiledScene& scene) const { return sky ? *sky : scene.sky; }
};

}  // namespace warpath
