// Windows and OS/2 bitmaps: plain, with channel masks, or with a palette and perhaps run-length coded.
#include <bit>
#include <cstdlib>

#include "host/image/codecs/byte_cursor.h"
#include "host/image/codecs/format.h"
#include "host/image/codecs/texels.h"

namespace warpath::codecs {
namespace {

constexpr std::size_t file_header_size = 14;

enum Compression : std::uint32_t { plain = 0, runs_8 = 1, runs_4 = 2, masked = 3, masked_with_alpha = 6 };

struct Header {
  Size size;
  bool from_top = false;
  std::uint32_t bits = 0;
  std::uint32_t compression = plain;
  PackedPixel pixel{};  // without a palette
  std::size_t palette_start = 0;
  std::size_t palette_entry_size = 4;
  std::size_t data_start = 0;

  bool has_runs() const { return compression == runs_8 || compression == runs_4; }
};

PackedPixel default_pixel(std::uint32_t bits) {
  if (bits == 16) return {2, {0x7C00, 0x03E0, 0x001F, 0}};
  return bits == 24 ? PackedPixel{3, {0xFF0000, 0xFF00, 0xFF, 0}} : packed_bgra;
}

Header read_header(std::string_view bytes) {
  constexpr std::uint32_t oldest_size = 12;
  constexpr std::uint32_t os2_size = 64;
  ByteCursor in(bytes);
  in.take(10);
  Header header{.data_start = in.number(4)};
  const std::uint32_t size = in.number(4);
  const bool oldest = size == oldest_size;
  const std::int64_t width = in.number(oldest ? 2 : 4);
  const std::int64_t height = static_cast<std::int32_t>(in.number(oldest ? 2 : 4));
  header.size = {static_cast<std::uint64_t>(width), static_cast<std::uint64_t>(std::abs(height))};
  header.from_top = height < 0;
  in.take(2);
  header.bits = in.number(2);
  if (size >= 20) header.compression = in.number(4);
  header.palette_start = file_header_size + size;
  header.palette_entry_size = oldest ? 3 : 4;

  const bool has_masks = size != os2_size && (header.compression == masked || header.compression == masked_with_alpha);
  if (header.compression > runs_4 && !has_masks)
    throw UnreadVariant("a BMP that is neither plain nor run-length coded");
  if (header.bits == 64) throw UnreadVariant("a BMP of 64 bits a pixel");
  const bool valid = header.has_runs() ? header.bits == (header.compression == runs_8 ? 8 : 4)
                     : has_masks       ? header.bits == 16 || header.bits == 32
                                       : header.bits == 24 || (std::has_single_bit(header.bits) && header.bits <= 32);
  if (!valid) throw Error("its number of bits a pixel is not valid");
  header.pixel = default_pixel(header.bits);
  if (has_masks) {
    in.take(20);
    const bool has_alpha = size >= 56 || header.compression == masked_with_alpha;
    header.pixel.masks = {in.number(4), in.number(4), in.number(4), has_alpha ? in.number(4) : 0};
  }
  return header;
}

// Indices are packed from a byte's highest bits.
std::uint8_t index_at(std::string_view packed, std::size_t position, std::uint32_t bits) {
  const std::size_t bit = position * bits;
  return (unsigned_data(packed)[bit / 8] >> (8 - bits - bit % 8)) & ((1U << bits) - 1);
}

// Gives an index a byte, in the file's order of rows. Pixels that the runs skip have index 0.
std::string expand_runs(ByteCursor in, const Header& header) {
  const auto [width, height] = header.size;
  std::string indices(width * height, '\0');
  for (std::size_t x = 0, y = 0; y < height;) {
    // Writers let the last run of a row reach into its padding.
    const auto put = [&](std::uint8_t index) {
      if (x < width) indices[y * width + x++] = static_cast<char>(index);
    };
    const std::size_t count = in.byte();
    const std::string_view value = in.take(1);
    const std::size_t escape = unsigned_data(value)[0];
    if (count > 0) {
      for (std::size_t i = 0; i < count; ++i) put(index_at(value, i % (8 / header.bits), header.bits));
    } else if (escape == 0) {  // the end of a row
      x = 0;
      ++y;
    } else if (escape == 1) {  // the end of the image
      break;
    } else if (escape == 2) {
      x += in.byte();
      y += in.byte();
    } else {
      const std::string_view literals = in.take((escape * header.bits + 15) / 16 * 2);
      for (std::size_t i = 0; i < escape; ++i) put(index_at(literals, i, header.bits));
    }
  }
  return indices;
}

// RGBA for all 256 indices. Those that the file's palette lacks are black.
std::array<std::uint8_t, 1024> read_palette(std::string_view bytes, const Header& header) {
  if (header.palette_start >= header.data_start) throw Error("it has no palette");
  std::string stored(
      bytes.substr(header.palette_start, std::min<std::size_t>(header.data_start - header.palette_start, 1024)));
  stored.resize(1024);
  std::array<std::uint8_t, 1024> palette{};
  unpack(unsigned_data(stored), {header.palette_entry_size, default_pixel(24).masks}, palette);
  return palette;
}

bool matches(std::string_view bytes) { return bytes.starts_with("BM") && bytes.size() > file_header_size; }

Size measure(std::string_view bytes) { return read_header(bytes).size; }

void decode(std::string_view bytes, Bitmap& bitmap) {
  const Header header = read_header(bytes);
  const std::size_t width = bitmap.width;
  ByteCursor in(bytes);
  in.take(header.data_start);
  const std::string expanded = header.has_runs() ? expand_runs(in, header) : "";
  const std::uint32_t bits = header.has_runs() ? 8 : header.bits;
  const std::size_t stride = header.has_runs() ? width : (width * bits + 31) / 32 * 4;
  const std::string_view rows = header.has_runs() ? std::string_view(expanded) : in.take(stride * bitmap.height);
  const auto palette = bits <= 8 ? read_palette(bytes, header) : std::array<std::uint8_t, 1024>{};

  std::uint8_t* channels = allocate<std::uint8_t>(bitmap);
  for (std::size_t y = 0; y < bitmap.height; ++y) {
    const std::string_view row = rows.substr(stride * (header.from_top ? y : bitmap.height - 1 - y), stride);
    const std::span texels(channels + 4 * width * y, 4 * width);
    if (bits > 8) {
      unpack(unsigned_data(row), header.pixel, texels);
    } else {
      for (std::size_t x = 0; x < width; ++x) std::copy_n(&palette[4 * index_at(row, x, bits)], 4, &texels[4 * x]);
    }
  }
  ignore_blank_alpha(bitmap);
}

}  // namespace

const Format bmp{"BMP", matches, measure, decode};

}  // namespace warpath::codecs
