// A heat map of the difference between two images.
#pragma once

#include <string>

#include "host/compare/pair.h"

namespace warpath {

// A PNG of (t - r) / sqrt(r^2 + 0.01) in each pixel's worst channel, on a logarithmic scale from 0.1% (black) to 100%
// (nearly white): through orange if positive and blue if negative. A NaN or an unmatched infinity is magenta.
std::string encode_heat_map(const ImagePair& pair);

}  // namespace warpath
