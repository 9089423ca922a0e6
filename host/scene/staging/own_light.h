// Whether a scene's emitters light it, or only glow on it as a display or a tail lamp does.
//
// A coarse grid of rays finds what the scene's cameras see, and the direct light there is estimated without shadows.
// The answer depends on the scene alone, so every view of it gets the same sky. docs/import.md states the thresholds.
#pragma once

#include <warpath/scene.h>

namespace warpath {

// Whether any placed triangle emits. An unlit material does not count.
bool has_emitters(const Scene& scene);

// The scene's indices must be in range. The time is linear in its stored triangles and its instances.
bool emitters_light_scene(const Scene& scene);

}  // namespace warpath
