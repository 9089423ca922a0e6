// The views of a tour: several of the file's cameras, or the frames of a turntable.
#pragma once

#include <warpath/stage.h>

#include "host/scene/bounds.h"

namespace warpath {

// At least one. Each has `common`, with its own size, camera and focus. Adds to `notes` what was assumed.
std::vector<TourView> choose_views(const Staging& staging, const Tour& tour, const Scene& scene, const Bounds& bounds,
                                   const Settings& common, std::vector<std::string>& notes);

}  // namespace warpath
