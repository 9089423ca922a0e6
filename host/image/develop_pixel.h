// From a pixel's integer sums to its mean and variance. The host and the GPU run this same code and get the same bits.
#pragma once

#include <cstdint>

#include "bvh/math/policy.h"
#include "megakernel/path/film.h"

namespace warpath {

// How many even and how many odd samples a pixel holds.
struct SampleCounts {
  double even = 0;
  double odd = 0;
};

struct DevelopedValue {
  float mean = 0;
  float variance = 0;  // of the mean, estimated from the two halves
};

// The fraction's carries are moved first, so that equal sums give equal bits however they were added up.
WARPATH_FUNCTION double sum_to_double(std::uint64_t fraction, std::uint64_t integer) {
  const auto whole = static_cast<std::int64_t>(integer + (fraction >> 32));
  return static_cast<double>(whole) + static_cast<double>(fraction & 0xFFFFFFFFU) * 0x1p-32;
}

// `words` points at one channel of one pixel in the first of the four planes, which are `plane_size` words apart.
WARPATH_FUNCTION DevelopedValue develop_value(const std::uint64_t* words, std::uint64_t plane_size,
                                              SampleCounts counts) {
  const double count = counts.even + counts.odd;
  if (count == 0) return {};
  const double even = sum_to_double(words[0], words[plane_size]);
  const double odd = counts.odd == 0 ? 0 : sum_to_double(words[2 * plane_size], words[3 * plane_size]);
  const auto mean = static_cast<float>((even + odd) / count);
  if (counts.even == 0 || counts.odd == 0) return {mean};
  const double spread = (even / counts.even - odd / counts.odd) / count;
  return {mean, static_cast<float>(spread * spread * counts.even * counts.odd)};
}

// `mean_of` gives a channel's mean, and `catcher` is as in FilmView. The shadow on a catcher is the share of its light
// that does not arrive.
template <typename MeanOf>
WARPATH_FUNCTION float develop_alpha(std::uint32_t alpha, std::uint32_t catcher, const MeanOf& mean_of) {
  if (alpha == no_layer) return 1;
  float covered = mean_of(alpha);
  if (catcher != no_layer) {
    const float unshadowed = mean_of(catcher + CatcherChannel::unshadowed);
    const float lit = mean_of(catcher + CatcherChannel::lit);
    const float shadow = unshadowed > 0 ? saturate(ExactMath::divide(unshadowed - lit, unshadowed)) : 0;
    covered = fmaf(mean_of(catcher + CatcherChannel::coverage), shadow, covered);
  }
  return saturate(covered);
}

}  // namespace warpath
