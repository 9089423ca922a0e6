// Automatic exposure.
#pragma once

#include <warpath/image.h>

namespace warpath {

// In stops. A plain backdrop that lights its subject is brought to 1. Otherwise the median and the highlights decide,
// so that small lamps, black surroundings and transparent pixels do not count. Doubling the image lowers it by 1.
float choose_exposure(const Image& image);

}  // namespace warpath
