#include "host/image/open_sky.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace warpath {
namespace {

// The rows or columns before `at` and after it, each as a first and an end. On the border, `at` stands for those
// outside.
std::array<std::array<std::size_t, 2>, 2> spans_beside(std::size_t at, std::size_t size) {
  constexpr std::size_t side = 16;
  return {{{at - std::min(at, side), std::max<std::size_t>(at, 1)},
           {std::min(at + 1, size - 1), std::min(at + 1 + side, size)}}};
}

}  // namespace

std::vector<bool> find_open_sky(const std::vector<bool>& is_hit, std::size_t width) {
  const std::size_t height = is_hit.size() / width;
  std::vector<std::uint32_t> summed_area((width + 1) * (height + 1));
  const auto hits = [&](std::size_t x, std::size_t y) -> std::uint32_t& { return summed_area[y * (width + 1) + x]; };
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x)
      hits(x + 1, y + 1) = hits(x, y + 1) + hits(x + 1, y) - hits(x, y) + (is_hit[y * width + x] ? 1 : 0);
  }
  std::vector<bool> is_open(is_hit.size());
  for (std::size_t pixel = 0; pixel < is_hit.size(); ++pixel) {
    if (is_hit[pixel]) continue;
    for (const auto& [top, bottom] : spans_beside(pixel / width, height)) {
      for (const auto& [left, right] : spans_beside(pixel % width, width)) {
        if (hits(right, bottom) + hits(left, top) == hits(right, top) + hits(left, bottom)) is_open[pixel] = true;
      }
    }
  }
  return is_open;
}

}  // namespace warpath
