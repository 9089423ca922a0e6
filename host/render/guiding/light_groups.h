// The groups of a scene's lights among which a guide's cells choose.
#pragma once

#include <array>

#include "host/compile/compiled_scene.h"
#include "megakernel/scene/guide_records.h"

namespace warpath {

struct LightGroups {
  LightCut cut{};
  std::array<float, light_group::count> priors{};  // each group's probability before anything is learned
};

// The scene must have some light.
LightGroups light_groups_of(const CompiledScene& scene);

}  // namespace warpath
