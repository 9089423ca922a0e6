// Where a scene's animated instances go during their clip.
#pragma once

#include "host/scene/bounds.h"

namespace warpath {

// The world's box around each animated instance, at each of many instants; none for a still scene. The instants depend
// on the scene alone, and are fewer for a larger one.
std::vector<Extent> boxes_over_clip(const Scene& scene);

}  // namespace warpath
