#include "host/compile/textures.h"

#include <array>

namespace warpath {
namespace {

using Words = std::vector<std::uint16_t>;

TexelWrap to_texel_wrap(Wrap wrap) {
  return wrap == Wrap::repeat ? TexelWrap::repeat : wrap == Wrap::clamp ? TexelWrap::clamp : TexelWrap::mirror;
}

// The texture units decode only 8-bit sRGB.
Words decode_words(Words texels) {
  Words linear(65536);
  for (std::size_t i = 0; i < linear.size(); ++i) {
    linear[i] = static_cast<std::uint16_t>(rintf(decode_srgb(static_cast<double>(i) / 65535) * 65535));
  }
  for (std::size_t i = 0; i < texels.size(); ++i) {
    if (i % 4 != 3) texels[i] = linear[texels[i]];
  }
  return texels;
}

}  // namespace

float decode_srgb(double encoded) {
  return static_cast<float>(encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4));
}

std::span<const float> srgb_to_linear() {
  static const auto table = [] {
    std::array<float, 256> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = decode_srgb(static_cast<double>(i) / 255);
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
                              .image = store(texture->bitmap, srgb && format == TexelFormat::linear16),
                              .width = bitmap.width,
                              .height = bitmap.height});
  return static_cast<std::uint32_t>(target_.textures.size() - 1);
}

std::uint64_t TextureGatherer::store(std::uint32_t bitmap, bool decode) {
  std::vector<std::uint8_t>& all = target_.texels;
  const auto [known, is_new] = offsets_.try_emplace({bitmap, decode}, all.size());
  const auto append = [&](const auto& texels) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(texels.data());
    all.insert(all.end(), bytes, bytes + std::span(texels).size_bytes());
    all.resize((all.size() + alignof(Vec4) - 1) / alignof(Vec4) * alignof(Vec4));
  };
  if (is_new && decode) append(decode_words(std::get<Words>(bitmaps_[bitmap].texels)));
  if (is_new && !decode) std::visit(append, bitmaps_[bitmap].texels);
  return known->second;
}

}  // namespace warpath
