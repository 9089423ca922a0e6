// The features that a compiled scene needs of a kernel.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

// Only materials that have a triangle count.
Features features_of(const CompiledScene& scene);

// The part of those that the lights and the sky need.
Features features_of(const CompiledLights& lights, const CompiledSky& sky);

}  // namespace warpath
