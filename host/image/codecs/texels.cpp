#include "host/image/codecs/texels.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace warpath::codecs {
namespace {

template <typename Channel>
void divide_channels(std::vector<Channel>& channels) {
  constexpr float full = std::is_integral_v<Channel> ? std::numeric_limits<Channel>::max() : 1;
  for (std::size_t texel = 0; texel < channels.size(); texel += 4) {
    const float alpha = channels[texel + 3] / full;
    if (!(alpha > 0 && alpha < 1)) continue;
    for (std::size_t i = texel; i < texel + 3; ++i) {
      const float straight = channels[i] / alpha;
      channels[i] = static_cast<Channel>(std::is_integral_v<Channel> ? std::min(straight + 0.5F, full) : straight);
    }
  }
}

}  // namespace

void unpack(const std::uint8_t* pixels, const PackedPixel& layout, std::span<std::uint8_t> rgba) {
  for (std::size_t texel = 0; texel < rgba.size(); texel += 4, pixels += layout.bytes) {
    std::uint32_t pixel = 0;
    for (std::size_t i = 0; i < layout.bytes; ++i) pixel |= std::uint32_t{pixels[i]} << (8 * i);
    for (std::size_t channel = 0; channel < 4; ++channel) {
      const std::uint32_t mask = layout.masks[channel];
      if (mask == 0) {
        rgba[texel + channel] = channel == 3 ? 255 : 0;
        continue;
      }
      const std::uint64_t value = (pixel & mask) >> std::countr_zero(mask);
      const std::uint64_t full = mask >> std::countr_zero(mask);
      rgba[texel + channel] = full == 255 ? value : (255 * value + full / 2) / full;
    }
  }
}

void ignore_blank_alpha(Bitmap& bitmap) {
  auto& channels = std::get<std::vector<std::uint8_t>>(bitmap.texels);
  for (std::size_t i = 3; i < channels.size(); i += 4) {
    if (channels[i] != 0) return;
  }
  for (std::size_t i = 3; i < channels.size(); i += 4) channels[i] = 255;
}

void divide_by_alpha(Bitmap& bitmap) {
  std::visit([](auto& channels) { divide_channels(channels); }, bitmap.texels);
}

}  // namespace warpath::codecs
