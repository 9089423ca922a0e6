// Encoding 8-bit sRGB as PNG.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace warpath {

// `texels` is RGB or, if it is long enough, RGBA with straight alpha; rows from the top.
std::string encode_png(std::span<const std::uint8_t> texels, std::uint32_t width, std::uint32_t height);

}  // namespace warpath
