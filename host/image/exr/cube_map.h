// OpenEXR's cube maps, which stack the six faces in one image.
#pragma once

#include <warpath/bitmap.h>

namespace warpath {

// A latitude-longitude map with the same radiance in each direction, four faces wide. The texels are floats.
Bitmap latitude_longitude_of(const Bitmap& cube);

}  // namespace warpath
