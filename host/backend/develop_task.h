// Developing some rows of a film where the film lies, so that only floats or bytes are copied to the host.
#pragma once

#include "host/image/develop_pixel.h"
#include "host/image/display/tone_map.h"
#include "megakernel/path/film.h"
#include "megakernel/path/job_order.h"

namespace warpath {

// All pointers are to the device's memory.
struct DevelopTask {
  FilmView film;
  std::uint32_t first_pixel;  // in the film; it begins a band of rows
  std::uint32_t width, rows;

  // Only the pixels whose rank within these rows is in this range are written. They hold the same samples.
  std::uint32_t first_rank, end_rank;
  SampleCounts counts;

  // One of the two is null.
  float* planes;         // for each of the film's channels and then the variances of R, G and B, width x rows values
  std::uint8_t* texels;  // RGB, or RGBA if the film has alpha
  DisplayTransform display;

  WARPATH_FUNCTION std::uint32_t pixels() const { return width * rows; }

  WARPATH_FUNCTION void run(std::uint32_t pixel) const {
    const std::uint32_t rank = rank_of_pixel(pixel % width, pixel / width, width, rows);
    if (rank < first_rank || rank >= end_rank) return;
    const std::uint64_t* words = film.words + std::uint64_t{first_pixel + pixel} * film.channels;
    const auto value_of = [&](std::uint32_t channel) {
      return develop_value(words + channel, film.plane_size(), counts);
    };
    const bool has_alpha = film.alpha != no_layer;
    const float alpha = develop_alpha(film.alpha, film.catcher, [&](std::uint32_t at) { return value_of(at).mean; });
    if (texels != nullptr) {
      display.write({value_of(0).mean, value_of(1).mean, value_of(2).mean}, alpha, has_alpha,
                    texels + std::size_t{pixel} * (has_alpha ? 4 : 3));
      return;
    }
    for (std::uint32_t channel = 0; channel < film.channels; ++channel) {
      const DevelopedValue value = value_of(channel);
      planes[channel * pixels() + pixel] = has_alpha && channel == film.alpha ? alpha : value.mean;
      if (channel < 3) planes[(film.channels + channel) * pixels() + pixel] = value.variance;
    }
  }
};

// For cudaLaunchKernel(), with one DevelopTask as its argument and a thread for each pixel.
const void* develop_kernel_address();

}  // namespace warpath
