// Where an animation puts a compiled instance. `index` is its place in the geometry, and `instance` its source.
#pragma once

#include "host/compile/compiled_scene.h"
#include "host/scene/animation/pose.h"

namespace warpath {

// It is hidden if the pose hides it, or takes it out of range.
Placement placement_in(const Pose& pose, const Instance& instance, const CompiledGeometry& geometry,
                       std::uint32_t index);

}  // namespace warpath
