// HDR-FLIP, from Andersson et al., "FLIP: A Difference Evaluator for Alternating Images" (2020) and "Visualizing Errors
// in Rendered High Dynamic Range Images" (2021), with their defaults: 67 pixels a degree and the ACES tone map.
#pragma once

#include "host/compare/pair.h"

namespace warpath {

// The mean over the pixels, from 0 to 1. Values must be finite; negative ones count as 0.
double mean_hdr_flip(const ImagePair& pair);

}  // namespace warpath
