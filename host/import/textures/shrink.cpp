#include "host/import/textures/shrink.h"

#include <algorithm>

namespace warpath::import {
namespace {

struct Footprint {
  std::size_t first;
  std::array<float, 3> weights;  // of that texel and the next two
};

// Halving an odd side leaves each new texel a little less than two old ones wide.
Footprint footprint_of(std::size_t index, std::size_t from, std::size_t to) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  const double begin = static_cast<double>(index) * step;
  Footprint footprint{static_cast<std::size_t>(begin)};
  for (std::size_t i = 0; i < 3 && footprint.first + i < from; ++i) {
    const auto left = static_cast<double>(footprint.first + i);
    footprint.weights.at(i) =
        static_cast<float>(std::max(std::min(left + 1, begin + step) - std::max(left, begin), 0.0) / step);
  }
  return footprint;
}

template <typename Value>
std::vector<Value> halve(const std::vector<Value>& texels, const Bitmap& from, std::size_t width, std::size_t height) {
  std::vector<Footprint> columns(width);
  for (std::size_t x = 0; x < width; ++x) columns[x] = footprint_of(x, from.width, width);
  std::vector<Value> halved(4 * width * height);
  std::vector<float> row;
  for (std::size_t y = 0; y < height; ++y) {
    const Footprint rows = footprint_of(y, from.height, height);
    row.assign(4 * (std::size_t{from.width} + 2), 0);
    for (std::size_t i = 0; i < 3 && rows.weights[i] > 0; ++i) {
      const Value* source = &texels[4 * (rows.first + i) * from.width];
      for (std::size_t at = 0; at < 4 * std::size_t{from.width}; ++at)
        row[at] += rows.weights[i] * static_cast<float>(source[at]);
    }
    for (std::size_t at = 0; at < 4 * width; ++at) {
      const auto& [first, weights] = columns[at / 4];
      const float* source = &row[4 * first + at % 4];
      const float mean = weights[0] * source[0] + weights[1] * source[4] + weights[2] * source[8];
      halved[4 * width * y + at] = static_cast<Value>(std::is_integral_v<Value> ? mean + 0.5F : mean);
    }
  }
  return halved;
}

}  // namespace

void shrink_to(std::uint32_t max_side, Bitmap& bitmap) {
  while (std::max(bitmap.width, bitmap.height) > max_side) {
    const std::uint32_t width = (bitmap.width + 1) / 2;
    const std::uint32_t height = (bitmap.height + 1) / 2;
    std::visit([&](auto& texels) { texels = halve(texels, bitmap, width, height); }, bitmap.texels);
    bitmap.width = width;
    bitmap.height = height;
  }
}

}  // namespace warpath::import
