// Developing whole views into interleaved RGBA arrays that stay on the device.
#pragma once

#include "host/image/develop_pixel.h"
#include "host/image/display/tone_map.h"
#include "megakernel/path/film.h"
#include "megakernel/path/job_order.h"

namespace warpath {

// All pointers are to the device's memory.
struct FrameTask {
  FilmView film;
  std::uint32_t first_pixel;  // in the film and in the arrays; it begins a view
  std::uint32_t width, rows;  // the rows may be those of several views, if every pixel holds the same samples

  // As in DevelopTask.
  std::uint32_t first_rank, end_rank;
  SampleCounts counts;

  // Either may be null.
  float* radiance;
  std::uint8_t* rgba;
  DisplayTransform display;

  WARPATH_FUNCTION std::uint32_t pixels() const { return width * rows; }

  // `transform` equals `display`, and may lie in faster memory.
  WARPATH_FUNCTION void run(std::uint32_t pixel, const DisplayTransform& transform) const {
    if (end_rank - first_rank < pixels()) {
      const std::uint32_t rank = rank_of_pixel(pixel % width, pixel / width, width, rows);
      if (rank < first_rank || rank >= end_rank) return;
    }
    const std::size_t place = first_pixel + pixel;
    const auto mean = [&](std::uint32_t channel) {
      return develop_value(film.words + place * film.channels + channel, film.plane_size(), counts).mean;
    };
    const std::array<float, 4> means{mean(0), mean(1), mean(2), develop_alpha(film.alpha, film.catcher, mean)};
    if (radiance != nullptr) reinterpret_cast<std::array<float, 4>*>(radiance)[place] = means;
    if (rgba != nullptr) transform.write({means[0], means[1], means[2]}, means[3], true, rgba + 4 * place);
  }
};

// For cudaLaunchKernel(), with one FrameTask as its argument and any number of threads.
const void* frame_kernel_address();

}  // namespace warpath
