#include "host/import/textures/bump.h"

#include "host/import/textures/bake.h"
#include "host/scene/transform.h"

namespace warpath::import {

// Most texels of a normal map decode to nearly unit vectors close to +Z, which no grey does.
bool holds_normals(const Bitmap& bitmap) {
  constexpr std::uint32_t side = 32;
  std::uint32_t normals = 0;
  for (std::uint32_t i = 0; i < side * side; ++i) {
    const Double3 vector = widen(texel_under(bitmap, i % side, i / side, side, side)) * 2 - Double3{1, 1, 1};
    if (std::abs(length(vector) - 1) < 0.25 && vector[2] > std::max(vector[0], vector[1]) + 0.1) ++normals;
  }
  // The rest may be the empty background of an atlas.
  return 4 * normals > side * side;
}

Bitmap normals_of_heights(const Bitmap& heights, bool repeats) {
  const auto inside = [&](std::int64_t index, std::int64_t size) {
    return repeats ? (index + size) % size : std::clamp<std::int64_t>(index, 0, size - 1);
  };
  const auto height = [&](std::int64_t x, std::int64_t y) {
    const Float4 texel = texel_at(heights, inside(x, heights.width), inside(y, heights.height));
    return (texel[0] + texel[1] + texel[2]) / 3 * bump_height * heights.width;
  };
  const Depth depth = is_eight_bit(heights) ? Depth::eight : Depth::sixteen;
  return bake(heights.name + " (normals)", heights.width, heights.height, depth, [&](std::int64_t x, std::int64_t y) {
    const Double3 normal = unit({height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1), 2});
    const auto [red, green, blue] = narrow(normal * 0.5 + Double3{0.5, 0.5, 0.5});
    return Float4{red, green, blue, 1};
  });
}

}  // namespace warpath::import
