// The views of a file of poses.
#pragma once

#include <warpath/stage.h>

#include "host/scene/bounds.h"

namespace warpath {

// `tour.poses` is given. `common` holds what the views share.
std::vector<TourView> view_poses(const Staging& staging, const Tour& tour, const Scene& scene, const Bounds& bounds,
                                 const Settings& common);

}  // namespace warpath
