// Tabulating a pixel filter, so that the camera can draw offsets in proportion to its weight.
#pragma once

#include <vector>

#include <warpath/settings.h>

namespace warpath {

// Empty for the box filter; else as CameraRecord::filter describes.
std::vector<float> filter_table(PixelFilter filter);

}  // namespace warpath
