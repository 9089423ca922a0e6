// The error that an estimate of relMSE misses when it divides each pixel's variance by that pixel's own mean.
//
// One bright sample raises the mean along with the variance, so that quotient never exceeds 1, however wrong the pixel
// is. A firefly here is a value far above both its neighbours and the dimmer half of its own samples. Its variance is
// divided by the larger of those instead. The edge of a lamp has bright neighbours, and a small highlight is in both
// halves, so neither counts.
#pragma once

#include <warpath/image.h>

namespace warpath {

// What fireflies add to the estimated relMSE; exactly 0 if there are none. The image needs MeanVariance. The result
// does not depend on the number of threads.
double firefly_relmse(const Image& image);

}  // namespace warpath
