// A pixel's share of an image's estimated error, as an integer, so that any order of summing gives the same total.
#pragma once

#include "megakernel/path/film.h"

namespace warpath {

inline constexpr double noise_unit = 0x1p-32;

// The variance of the mean over (mean^2 + 0.01), summed over R, G and B, in noise_units. Each half of the pixel holds
// `samples_per_half` samples.
WARPATH_FUNCTION std::uint64_t pixel_noise(const Film& film, std::uint32_t pixel, std::uint32_t samples_per_half) {
  double sum = 0;
  for (std::uint32_t channel = 0; channel < 3; ++channel) {
    const auto half_of_mean = [&](std::uint32_t half) {
      const std::uint64_t* word = film.words + std::uint64_t{film.slot(pixel, half)} * film.channels + channel;
      return (static_cast<double>(word[film.plane_size()]) + static_cast<double>(*word) * 0x1p-32) /
             (2.0 * samples_per_half);
    };
    const double even = half_of_mean(0);
    const double odd = half_of_mean(1);
    sum += (even - odd) * (even - odd) / ((even + odd) * (even + odd) + 0.01);
  }
  return static_cast<std::uint64_t>(rint(sum / noise_unit));
}

}  // namespace warpath
