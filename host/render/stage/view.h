// Choosing the camera and the size of the frame.
#pragma once

#include <warpath/stage.h>

#include "host/render/stage/bounds.h"

namespace warpath {

// Fills the size, the camera and the focus of `settings`. Returns a note if the view was framed automatically.
std::optional<std::string> choose_view(const Staging& staging, const Scene& scene, const Bounds& bounds,
                                       Settings& settings);

}  // namespace warpath
