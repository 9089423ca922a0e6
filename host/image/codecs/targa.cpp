// Truevision TGA: colour-mapped, true-colour or grey, raw or run-length coded, from any corner.
#include <array>

#include "host/image/codecs/byte_cursor.h"
#include "host/image/codecs/format.h"
#include "host/image/codecs/texels.h"

namespace warpath::codecs {
namespace {

using Texel = std::array<std::uint8_t, 4>;

constexpr std::size_t header_size = 18;
constexpr std::uint32_t mapped = 1;
constexpr std::uint32_t true_color = 2;
constexpr std::uint32_t grey = 3;
constexpr std::uint32_t run_length = 8;

struct Header {
  std::uint32_t comment_size, has_map, type, map_first, map_size, map_bits, origin, width, height, bits, descriptor;

  std::uint32_t kind() const { return type & ~run_length; }
  bool has_alpha_bits() const { return (descriptor & 0x0F) != 0; }
  bool from_right() const { return (descriptor & 0x10) != 0; }
  bool from_top() const { return (descriptor & 0x20) != 0; }
};

Header read_header(ByteCursor& in) {
  return {in.byte(),    in.byte(),    in.byte(),    in.number(2), in.number(2), in.byte(),
          in.number(4), in.number(2), in.number(2), in.byte(),    in.byte()};
}

bool is_color_depth(std::uint32_t bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

Texel read_color(ByteCursor& in, std::uint32_t bits, const Header& header) {
  const std::uint32_t value = in.number((bits + 7) / 8);
  const auto eight = [&](int shift) { return static_cast<std::uint8_t>(value >> shift); };
  const auto five = [&](int shift) { return static_cast<std::uint8_t>((((value >> shift) & 31) * 255 + 15) / 31); };
  constexpr std::uint8_t full = 255;
  // The header counts the alpha bits of a pixel, which is only an index if there is a palette.
  const bool alpha = header.has_alpha_bits() || (header.kind() == mapped && bits == 32);
  if (header.kind() == grey) return {eight(0), eight(0), eight(0), bits == 16 && alpha ? eight(8) : full};
  if (bits > 16) return {eight(16), eight(8), eight(0), bits == 32 && alpha ? eight(24) : full};
  const bool clear = bits == 16 && alpha && value < 0x8000;
  return {five(10), five(5), five(0), clear ? std::uint8_t{0} : full};
}

Texel read_texel(ByteCursor& in, const Header& header, const std::vector<Texel>& map) {
  if (header.kind() != mapped) return read_color(in, header.bits, header);
  const std::uint32_t entry = in.number(header.bits / 8) - header.map_first;
  if (entry >= map.size()) throw Error("a pixel lies outside its palette");
  return map[entry];
}

// What version 2's extension area says that the alpha bits hold: 0 to 2 no alpha, 3 straight and 4 premultiplied.
std::uint8_t attributes_type(std::string_view bytes) {
  constexpr std::string_view signature{"TRUEVISION-XFILE.\0", 18};
  constexpr std::size_t footer_size = 26;
  constexpr std::size_t field = 494;
  if (!bytes.ends_with(signature) || bytes.size() < header_size + footer_size) return 3;
  const std::size_t area = ByteCursor(bytes.substr(bytes.size() - footer_size)).number(4);
  return area == 0 || area + field >= bytes.size() ? 3 : bytes[area + field];
}

bool matches(std::string_view bytes) {
  if (bytes.size() < header_size) return false;
  ByteCursor in(bytes);
  const Header header = read_header(in);
  if (header.has_map > 1 || (header.has_map == 1 && !is_color_depth(header.map_bits))) return false;
  if (header.kind() == true_color) return is_color_depth(header.bits);
  const bool one_value = header.kind() == grey || (header.kind() == mapped && header.has_map == 1);
  return one_value && (header.bits == 8 || header.bits == 16);
}

Size measure(std::string_view bytes) {
  ByteCursor in(bytes);
  const Header header = read_header(in);
  return {header.width, header.height};
}

void decode(std::string_view bytes, Bitmap& bitmap) {
  ByteCursor in(bytes);
  const Header header = read_header(in);
  in.take(header.comment_size);
  std::vector<Texel> map(header.has_map * header.map_size);
  for (Texel& entry : map) entry = read_color(in, header.map_bits, header);

  const bool packets = (header.type & run_length) != 0;
  const std::size_t count = std::size_t{header.width} * header.height;
  in.require(packets ? count / 64 : count);  // a packet takes two bytes or more for 128 pixels or fewer
  std::uint8_t* channels = allocate<std::uint8_t>(bitmap);
  for (std::size_t done = 0; done < count;) {
    const std::uint8_t packet = packets ? in.byte() : 0;
    const std::size_t end = std::min<std::size_t>(count, done + (packet & 127) + 1);
    Texel texel{};
    for (const std::size_t start = done; done < end; ++done) {
      if (done == start || packet < 128) texel = read_texel(in, header, map);
      const std::size_t x = header.from_right() ? header.width - 1 - done % header.width : done % header.width;
      const std::size_t y = header.from_top() ? done / header.width : header.height - 1 - done / header.width;
      std::ranges::copy(texel, channels + 4 * (y * header.width + x));
    }
  }
  const std::uint8_t attributes = attributes_type(bytes);
  for (std::size_t texel = 0; attributes < 3 && texel < count; ++texel) channels[4 * texel + 3] = 255;
  if (attributes == 4) divide_by_alpha(bitmap);
  ignore_blank_alpha(bitmap);
}

}  // namespace

const Format targa{"TGA", matches, measure, decode};

}  // namespace warpath::codecs
