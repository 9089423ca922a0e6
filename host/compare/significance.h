// Tests of the hypothesis that two pictures have the same expected value in every pixel. Nothing is clipped or ranked,
// because two unbiased renderers may have noise of different shapes.
#pragma once

#include <warpath/compare.h>

#include "host/compare/noise.h"
#include "host/compare/pair.h"

namespace warpath {

inline constexpr double false_alarm_rate = 0.01;

struct Finding {
  Evidence evidence;
  bool scattered = false;  // the p-value is that of single pixels' differences, and not of the region's mean
};

Finding test_for_bias(const ImagePair& pair, const Noise& noise);

}  // namespace warpath
