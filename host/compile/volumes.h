// Compiling participating media, with a coarse grid of majorants for each that varies.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

// Throws if there are more media than a material can refer to.
CompiledVolumes compile_volumes(const Scene& scene);

}  // namespace warpath
