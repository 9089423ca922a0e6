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

// Texels are copied a step at a time, by tasks of a piece each. Both are whole numbers of texels.
constexpr std::size_t step_bytes = std::size_t{1} << 26;
constexpr std::size_t piece_bytes = std::size_t{1} << 22;

struct TexturePiece {
  std::uint64_t offset;  // in CompiledMaterials::texels
  std::span<const std::byte> source;
  bool decode;
  bool is_last_use;  // of its source
};

TexelWrap to_texel_wrap(Wrap wrap) {
  return wrap == Wrap::repeat ? TexelWrap::repeat : wrap == Wrap::clamp ? TexelWrap::clamp : TexelWrap::mirror;
}

std::span<const std::byte> bytes_of(const Bitmap& bitmap) {
  return std::visit([](const auto& texels) { return std::as_bytes(std::span(texels)); }, bitmap.texels);
}

// The texture units decode only 8-bit sRGB.
void decode_words(std::span<const std::uint16_t> texels, std::uint8_t* target) {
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

void copy(const TexturePiece& piece, std::uint8_t* target) {
  const std::span<const std::byte> bytes = piece.source;
  if (piece.decode)
    return decode_words({reinterpret_cast<const std::uint16_t*>(bytes.data()), bytes.size() / 2}, target);
  std::memcpy(target, bytes.data(), bytes.size());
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

void TextureGatherer::copy_texels(const TexelsCopied& copied) const {
  std::vector<TexturePiece> pieces;
  for (const auto& [placed, offset] : offsets_) {
    const auto [bitmap, decode] = placed;
    const auto other = offsets_.find({bitmap, !decode});
    const std::span<const std::byte> bytes = bytes_of(bitmaps_[bitmap]);
    for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
      pieces.push_back({offset + at, bytes.subspan(at, std::min(piece_bytes, bytes.size() - at)), decode,
                        other == offsets_.end() || other->second < offset});
    }
  }
  std::ranges::sort(pieces, {}, &TexturePiece::offset);

  // Reserved memory is not resident until a step reaches it.
  std::vector<std::uint8_t>& texels = target_.texels;
  texels.reserve(bytes_);
  for (auto first = pieces.begin(); first != pieces.end();) {
    const auto end =
        std::ranges::lower_bound(first, pieces.end(), first->offset + step_bytes, {}, &TexturePiece::offset);
    const std::span step(first, end);
    bvh::resize_large(texels, end == pieces.end() ? bytes_ : end->offset);
    tbb::parallel_for_each(step, [&](const TexturePiece& piece) { copy(piece, &texels[piece.offset]); });
    for (const TexturePiece& piece : step) {
      if (copied && piece.is_last_use && end != pieces.end()) copied(piece.source);
    }
    first = end;
  }
}

}  // namespace warpath
