#include "host/image/codecs/block_compression.h"

#include <cmath>

#include "host/image/codecs/byte_cursor.h"
#include "host/image/codecs/format.h"
#include "host/image/codecs/texels.h"

namespace warpath::codecs {
namespace {

// The value `step` of `steps` from `first` to `last`.
std::uint8_t between(std::uint32_t first, std::uint32_t last, std::uint32_t step, std::uint32_t steps) {
  return (first * (steps - step) + last * step + steps / 2) / steps;
}

// In BC1, end points in rising order give three colours and a transparent black. Otherwise there are four colours.
TexelBlock decode_colours(std::string_view block, bool is_bc1) {
  std::array<std::uint8_t, 16> palette{};
  unpack(unsigned_data(block), {2, {0xF800, 0x07E0, 0x001F, 0}}, std::span(palette).first(8));
  ByteCursor in(block);
  const std::uint32_t first = in.number(2);
  const std::uint32_t steps = first <= in.number(2) && is_bc1 ? 2 : 3;
  for (std::uint32_t step = 1; step < steps; ++step) {
    for (std::size_t i = 0; i < 4; ++i) palette[4 * (1 + step) + i] = between(palette[i], palette[4 + i], step, steps);
  }
  const std::uint32_t indices = in.number(4);
  TexelBlock texels{};
  for (std::size_t i = 0; i < 16; ++i) std::copy_n(&palette[4 * ((indices >> (2 * i)) & 3)], 4, texels[i].begin());
  return texels;
}

// End points in falling order give eight values. Otherwise there are six, and 0 and 255.
void decode_channel(std::string_view block, std::size_t channel, TexelBlock& texels) {
  ByteCursor in(block);
  std::array<std::uint8_t, 8> values{in.byte(), in.byte(), 0, 0, 0, 0, 0, 255};
  const std::uint32_t steps = values[0] > values[1] ? 7 : 5;
  for (std::uint32_t step = 1; step < steps; ++step) values[1 + step] = between(values[0], values[1], step, steps);
  const std::array halves{in.number(3), in.number(3)};
  for (std::size_t i = 0; i < 16; ++i) texels[i][channel] = values[(halves[i / 8] >> (3 * (i % 8))) & 7];
}

std::uint8_t normal_z(std::uint8_t red, std::uint8_t green) {
  const float x = red / 127.5F - 1;
  const float y = green / 127.5F - 1;
  return std::lrint(127.5F * (1 + std::sqrt(std::max(1 - x * x - y * y, 0.0F))));
}

}  // namespace

TexelBlock decode_block(BlockCoding coding, std::string_view block) {
  TexelBlock texels{};
  switch (coding) {
    case BlockCoding::bc1:
      return decode_colours(block, true);
    case BlockCoding::bc2:
      texels = decode_colours(block.substr(8), false);
      for (std::size_t i = 0; i < 16; ++i) texels[i][3] = 17 * ((unsigned_data(block)[i / 2] >> (4 * (i % 2))) & 15);
      break;
    case BlockCoding::bc3:
      texels = decode_colours(block.substr(8), false);
      decode_channel(block, 3, texels);
      break;
    case BlockCoding::bc4:
      decode_channel(block, 0, texels);
      for (auto& texel : texels) texel = {texel[0], texel[0], texel[0], 255};
      break;
    case BlockCoding::bc5:
      decode_channel(block, 0, texels);
      decode_channel(block.substr(8), 1, texels);
      for (auto& texel : texels) texel = {texel[0], texel[1], normal_z(texel[0], texel[1]), 255};
      break;
  }
  return texels;
}

}  // namespace warpath::codecs
