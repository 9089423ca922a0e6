#include "host/compile/textures.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <tbb/parallel_for_each.h>

#include "bvh/build/large_array.h"
#include "host/image/srgb.h"

namespace warpath {
namespace {

using Words = std::vector<std::uint16_t>;

TexelWrap to_texel_wrap(Wrap wrap) {
  return wrap == Wrap::repeat ? TexelWrap::repeat : wrap == Wrap::clamp ? TexelWrap::clamp : TexelWrap::mirror;
}

std::span<const std::byte> bytes_of(const Bitmap& bitmap) {
  return std::visit([](const auto& texels) { return std::as_bytes(std::span(texels)); }, bitmap.texels);
}

// The texture units decode only 8-bit sRGB.
void decode_words(const Words& texels, std::uint8_t* target) {
  static const Words linear = [] {
    Words values(65536);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<std::uint16_t>(std::lrint(linear_of_srgb(static_cast<double>(i) / 65535) * 65535));
    }
    return values;
  }();
  for (std::size_t i = 0; i < texels.size(); ++i) {
    const std::uint16_t word = i % 4 == 3 ? texels[i] : linear[texels[i]];
    std::memcpy(target + i * sizeof word, &word, sizeof word);
  }
}

}  // namespace

std::span<const float> srgb_to_linear() {
  static const auto table = [] {
    std::array<float, 256> values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = static_cast<float>(linear_of_srgb(static_cast<double>(i) / 255));
    }
    return values;
  }();
  return table;
}

std::uint32_t TextureGatherer::add(const std::optional<Texture>& texture, Encoding encoding) {
  if (!texture) return no_texture;
  const Bitmap& bitmap = bitmaps_[texture->bitmap];
  const bool srgb = encoding == Encoding::srgb;
  TexelFormat format = srgb ? TexelFormat::srgb8 : TexelFormat::linear8;
  if (std::holds_alternative<Words>(bitmap.texels)) format = TexelFormat::linear16;
  if (std::holds_alternative<std::vector<float>>(bitmap.texels)) format = TexelFormat::float32;
  const auto& map = texture->uv_transform;
  target_.textures.push_back({.to_u = {map[0], map[1], map[2]},
                              .uv_set = texture->uv_set,
                              .to_v = {map[3], map[4], map[5]},
                              .format = format,
                              .wrap_u = to_texel_wrap(texture->wrap_u),
                              .wrap_v = to_texel_wrap(texture->wrap_v),
                              .nearest = texture->nearest,
                              .image = place(texture->bitmap, srgb && format == TexelFormat::linear16),
                              .width = bitmap.width,
                              .height = bitmap.height});
  return static_cast<std::uint32_t>(target_.textures.size() - 1);
}

std::uint64_t TextureGatherer::place(std::uint32_t bitmap, bool decode) {
  const auto [known, is_new] = offsets_.try_emplace({bitmap, decode}, bytes_);
  if (is_new) bytes_ += (bytes_of(bitmaps_[bitmap]).size() + alignof(Vec4) - 1) / alignof(Vec4) * alignof(Vec4);
  return known->second;
}

void TextureGatherer::copy_texels() const {
  bvh::resize_large(target_.texels, bytes_);
  tbb::parallel_for_each(offsets_, [&](const auto& placed) {
    const auto [bitmap, decode] = placed.first;
    std::uint8_t* const target = target_.texels.data() + placed.second;
    if (decode) return decode_words(std::get<Words>(bitmaps_[bitmap].texels), target);
    const std::span<const std::byte> bytes = bytes_of(bitmaps_[bitmap]);
    std::ranges::copy(bytes, reinterpret_cast<std::byte*>(target));
  });
}

}  // namespace warpath
