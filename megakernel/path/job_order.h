// The order of the pixels within one sample's jobs.
//
// The image is cut into bands of four rows (the last may have fewer), and each band is walked column by column. So 32
// jobs in a row are an 8x4 tile, and no job falls outside an image of any size.
#pragma once

#include <cstdint>

#include "bvh/math/scalar.h"

namespace warpath {

inline constexpr std::uint32_t band_rows = 4;

WARPATH_FUNCTION std::uint32_t rank_of_pixel(std::uint32_t x, std::uint32_t y, std::uint32_t width,
                                             std::uint32_t height) {
  const std::uint32_t band_top = y - y % band_rows;
  return band_top * width + x * min(band_rows, height - band_top) + y % band_rows;
}

}  // namespace warpath
