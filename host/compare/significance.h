// Tests of the hypothesis that two images have the same expected value in every pixel. Nothing is clipped or ranked,
// because two unbiased renderers may have noise of different shapes.
#pragma once

#include <warpath/compare.h>

#include "host/compare/noise.h"
#include "host/compare/pair.h"

namespace warpath {

inline constexpr double false_alarm_rate = 0.01;

struct BiasTest {
  Evidence evidence;
  bool by_single_pixels = false;  // the p-value comes from the per-pixel test, and not from the region's mean
};

BiasTest test_for_bias(const ImagePair& pair, const Noise& noise);

}  // namespace warpath
