// Bump maps as normal maps.
#pragma once

#include <warpath/bitmap.h>

namespace warpath::import {

// No format says how high a bump is. White stands above black by this share of the image's width, so that a map's
// effect does not depend on its resolution.
constexpr float bump_height = 0.01F;

// Whether the image is a tangent-space normal map, which files often give as a bump map.
bool holds_normals(const Bitmap& bitmap);

// Green up. The slopes at the edges reach round to the far side if the image `repeats`.
Bitmap normals_of_heights(const Bitmap& heights, bool repeats);

}  // namespace warpath::import
