// Which instances of an animated scene move as one body.
#pragma once

#include <warpath/scene.h>

namespace warpath {

// A number for each instance. Those with the same number keep their places relative to each other throughout the clip,
// and 0 stands still. An instance whose mesh deforms has a number of its own. The scene must have an animation.
std::vector<std::size_t> rigid_groups(const Scene& scene);

}  // namespace warpath
