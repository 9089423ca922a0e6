// Conversions of texels that several formats need.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <warpath/bitmap.h>

namespace warpath::codecs {

// A little-endian pixel of up to four bytes, and the bits in it of red, green, blue and alpha.
struct PackedPixel {
  std::size_t bytes;
  std::array<std::uint32_t, 4> masks;
};

inline constexpr PackedPixel packed_bgra{4, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}};

// Fills `rgba` with 8-bit texels. A colour with no bits is 0, and an alpha with none is opaque.
void unpack(const std::uint8_t* pixels, const PackedPixel& layout, std::span<std::uint8_t> rgba);

// Makes an 8-bit image opaque if its alpha is 0 everywhere, as many programs write it when they mean no alpha.
void ignore_blank_alpha(Bitmap& bitmap);

// Turns premultiplied colours into straight ones. A texel with an alpha of 0 keeps its colour.
void divide_by_alpha(Bitmap& bitmap);

}  // namespace warpath::codecs
