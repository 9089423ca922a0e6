#include "host/import/textures/bake.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <tbb/parallel_for.h>

namespace warpath::import {
namespace {

template <typename Channel>
constexpr float full_scale = std::is_integral_v<Channel> ? std::numeric_limits<Channel>::max() : 1;

template <typename Channel>
Float4 scaled(const Channel* texel) {
  constexpr float full = full_scale<Channel>;
  return {texel[0] / full, texel[1] / full, texel[2] / full, texel[3] / full};
}

template <typename Channel>
std::vector<Channel> fill(std::uint32_t width, std::uint32_t height, const TexelRule& rule) {
  std::vector<Channel> channels(std::size_t{4} * width * height);
  tbb::parallel_for(0U, height, [&](std::uint32_t y) {
    Channel* out = &channels[std::size_t{4} * width * y];
    for (std::uint32_t x = 0; x < width; ++x) {
      for (const float value : rule(x, y)) {
        if constexpr (std::is_integral_v<Channel>) {
          *out++ = std::lrint(std::clamp(value, 0.0F, 1.0F) * full_scale<Channel>);
        } else {
          *out++ = value;
        }
      }
    }
  });
  return channels;
}

}  // namespace

Float4 texel_at(const Bitmap& bitmap, std::uint32_t x, std::uint32_t y) {
  const std::size_t first = 4 * (std::size_t{y} * bitmap.width + x);
  return std::visit([&](const auto& channels) { return scaled(&channels[first]); }, bitmap.texels);
}

Float4 texel_under(const Bitmap& bitmap, std::uint32_t x, std::uint32_t y, std::uint32_t width, std::uint32_t height) {
  return texel_at(bitmap, (2 * x + 1) * bitmap.width / (2 * width), (2 * y + 1) * bitmap.height / (2 * height));
}

bool has_alpha(const Bitmap& bitmap) {
  for (std::uint32_t y = 0; y < bitmap.height; ++y) {
    for (std::uint32_t x = 0; x < bitmap.width; ++x) {
      if (texel_at(bitmap, x, y)[3] < 1) return true;
    }
  }
  return false;
}

bool is_eight_bit(const Bitmap& bitmap) { return std::holds_alternative<std::vector<std::uint8_t>>(bitmap.texels); }

Depth depth_of(const Bitmap& bitmap) {
  if (std::holds_alternative<std::vector<float>>(bitmap.texels)) return Depth::floating;
  return is_eight_bit(bitmap) ? Depth::eight : Depth::sixteen;
}

Bitmap bake(std::string name, std::uint32_t width, std::uint32_t height, Depth depth, const TexelRule& rule) {
  if (depth == Depth::eight) return {std::move(name), width, height, fill<std::uint8_t>(width, height, rule)};
  if (depth == Depth::floating) return {std::move(name), width, height, fill<float>(width, height, rule)};
  return {std::move(name), width, height, fill<std::uint16_t>(width, height, rule)};
}

}  // namespace warpath::import
