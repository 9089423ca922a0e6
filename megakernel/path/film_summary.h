// Numbers that sum a film up. Each pixel's share is an integer, so any order of adding gives the same total.
#pragma once

#include "megakernel/path/film.h"

namespace warpath {

struct FilmSummary {
  static constexpr double noise_unit = 0x1p-32;

  enum class Kind : std::uint32_t {
    noise,     // the variance of the mean over (mean^2 + 0.01), for each of R, G and B, in noise_units
    checksum,  // differs if any sum of R, G or B does
  };

  FilmView film;
  Kind kind;
  std::uint32_t samples_per_half;  // for the noise: every half of every pixel holds this many

  WARPATH_FUNCTION std::uint64_t of_pixel(std::uint32_t pixel) const {
    double noise = 0;
    std::uint64_t checksum = pixel;
    for (std::uint32_t channel = 0; channel < 3; ++channel) {
      const auto half_of_mean = [&](std::uint32_t half) {
        const std::uint64_t* word = film.words + std::uint64_t{film.slot(pixel, half)} * film.channels + channel;
        checksum = mix_bits(mix_bits(checksum + *word) + word[film.plane_size()]);
        return (static_cast<double>(word[film.plane_size()]) + static_cast<double>(*word) * 0x1p-32) /
               (2.0 * max(samples_per_half, 1U));
      };
      const double even = half_of_mean(0);
      const double odd = half_of_mean(1);
      noise += (even - odd) * (even - odd) / ((even + odd) * (even + odd) + 0.01);
    }
    return kind == Kind::checksum ? checksum : static_cast<std::uint64_t>(rint(noise / noise_unit));
  }

 private:
  static WARPATH_FUNCTION std::uint64_t mix_bits(std::uint64_t word) {
    word = (word ^ word >> 32) * 0x9E3779B97F4A7C15U + 1;
    return word ^ word >> 29;
  }
};

}  // namespace warpath
