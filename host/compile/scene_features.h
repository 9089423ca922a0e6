// The features that a compiled scene needs of a kernel.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

// Only materials that have a triangle count.
Features features_of(const CompiledScene& scene);

}  // namespace warpath
