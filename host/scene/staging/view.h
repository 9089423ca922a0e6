// Choosing the camera and the size of the frame.
#pragma once

#include <warpath/stage.h>

#include "host/scene/bounds.h"

namespace warpath {

// The index of the camera of that name or index. `option` is for the message.
std::size_t find_camera(const Scene& scene, const std::string& wanted, std::string_view option);

// Fills the size, the camera and the focus of `settings`. Returns a note if the view was framed automatically.
// `index` is that of one of the scene's cameras, in place of Staging::camera.
std::optional<std::string> choose_view(const Staging& staging, const Scene& scene, const Bounds& bounds,
                                       Settings& settings, std::optional<std::size_t> index = {});

}  // namespace warpath
