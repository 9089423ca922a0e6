// Converts bump maps to normal maps.
#pragma once

#include <warpath/bitmap.h>

namespace warpath::import {

// No format says how high a bump is. White is higher than black by this fraction of the image's width, so that a map's
// effect does not depend on its resolution.
constexpr float bump_height = 0.01F;

// Whether the image is a tangent-space normal map, which files often give as a bump map.
bool holds_normals(const Bitmap& bitmap);

// Green up. The slopes at the edges wrap around if the image `repeats`.
Bitmap normals_of_heights(const Bitmap& heights, bool repeats);

}  // namespace warpath::import
