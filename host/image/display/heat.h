// A colour scale whose lightness rises steadily, so that it also reads in grey.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace warpath {

// sRGB from black at 0, through orange, to nearly white at 1.
inline std::array<double, 3> heat_scale(double heat) {
  heat = std::clamp(heat, 0.0, 1.0);
  return {std::min(1.4 * heat, 1.0), 0.95 * heat * std::sqrt(heat), std::max(2.4 * heat - 1.6, 0.0)};
}

}  // namespace warpath
