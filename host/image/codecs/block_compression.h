// Direct3D's block compression, BC1 to BC5, which codes each 4 x 4 texels as indices between two end points.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpath::codecs {

enum class BlockCoding { bc1, bc2, bc3, bc4, bc5 };

constexpr std::size_t block_size(BlockCoding coding) {
  return coding == BlockCoding::bc1 || coding == BlockCoding::bc4 ? 8 : 16;
}

using TexelBlock = std::array<std::array<std::uint8_t, 4>, 16>;  // RGBA, by rows from the top

// BC4 gives grey. BC5 holds normal maps, so its blue is the third component of a unit vector.
TexelBlock decode_block(BlockCoding coding, std::string_view block);

}  // namespace warpath::codecs
