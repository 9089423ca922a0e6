// The finest level of a DirectDraw surface, under the old header or with the extension of DirectX 10.
#include <optional>

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include "host/image/codecs/block_compression.h"
#include "host/image/codecs/byte_cursor.h"
#include "host/image/codecs/format.h"
#include "host/image/codecs/texels.h"

namespace warpath::codecs {
namespace {

struct Layout {
  std::optional<BlockCoding> coding;
  PackedPixel pixel{};  // without a coding
  bool premultiplied = false;
};

struct Surface {
  Size size;
  Layout layout;
  std::string_view data;
};

// The extension that follows the header if its code is DX10. The numbers are those of DXGI_FORMAT.
Layout read_extension(ByteCursor& in) {
  const std::uint32_t format = in.number(4);
  in.take(12);
  const bool premultiplied = (in.number(4) & 7) == 2;
  const auto among = [&](std::uint32_t first, std::uint32_t last) { return format >= first && format <= last; };
  const auto packed = [&](PackedPixel pixel) { return Layout{std::nullopt, pixel, premultiplied}; };
  if (among(27, 29)) return packed({4, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}});
  if (among(60, 61)) return packed({1, {0xFF, 0xFF, 0xFF, 0}});
  if (format == 87 || among(90, 91)) return packed(packed_bgra);
  if (format == 88 || among(92, 93)) return packed({4, {0xFF0000, 0xFF00, 0xFF, 0}});
  if (among(70, 72)) return {BlockCoding::bc1};
  if (among(73, 75)) return {BlockCoding::bc2, {}, premultiplied};
  if (among(76, 78)) return {BlockCoding::bc3, {}, premultiplied};
  if (among(79, 80)) return {BlockCoding::bc4};
  if (among(82, 83)) return {BlockCoding::bc5};
  if (among(94, 99)) throw UnreadVariant(fmt::format("a DDS with {} compression", format <= 96 ? "BC6H" : "BC7"));
  throw UnreadVariant(fmt::format("a DDS of DXGI format {}", format));
}

Layout layout_of_code(std::string_view code) {
  if (code == "DXT1") return {BlockCoding::bc1};
  if (code == "DXT2" || code == "DXT3") return {BlockCoding::bc2, {}, code == "DXT2"};
  if (code == "DXT4" || code == "DXT5") return {BlockCoding::bc3, {}, code == "DXT4"};
  if (code == "ATI1" || code == "BC4U") return {BlockCoding::bc4};
  if (code == "ATI2" || code == "BC5U") return {BlockCoding::bc5};
  throw UnreadVariant("a DDS that holds neither unsigned integers nor BC1 to BC5");
}

Layout layout_of_masks(std::uint32_t flags, std::uint32_t bits, std::array<std::uint32_t, 4> masks) {
  constexpr std::uint32_t has_alpha = 0x1;
  constexpr std::uint32_t has_colour = 0x40;
  constexpr std::uint32_t has_luminance = 0x20000;
  if ((flags & (has_colour | has_luminance)) == 0 || bits % 8 != 0 || bits < 8 || bits > 32) return layout_of_code("");
  if ((flags & has_luminance) != 0) {
    // Writers disagree on these masks, but the layouts are fixed: A4L4, L8, A8L8 and L16.
    const std::uint32_t grey_bits = (flags & has_alpha) != 0 ? bits / 2 : bits;
    const auto grey = static_cast<std::uint32_t>((std::uint64_t{1} << grey_bits) - 1);
    masks = {grey, grey, grey, grey_bits < bits ? grey << grey_bits : 0};
  }
  if ((flags & has_alpha) == 0) masks[3] = 0;
  return {std::nullopt, {bits / 8, masks}};
}

Surface read_surface(std::string_view bytes) {
  constexpr std::uint32_t has_code = 0x4;
  constexpr std::uint32_t cube_or_volume = 0x200200;
  ByteCursor in(bytes);
  in.take(12);
  const std::uint32_t height = in.number(4);
  const std::uint32_t width = in.number(4);
  in.take(60);
  const std::uint32_t flags = in.number(4);
  const std::string_view code = in.take(4);
  const std::uint32_t bits = in.number(4);
  const std::array masks{in.number(4), in.number(4), in.number(4), in.number(4)};
  in.take(4);
  if ((in.number(4) & cube_or_volume) != 0) throw UnreadVariant("a DDS cube map or volume");
  in.take(12);
  const Layout layout = (flags & has_code) == 0 ? layout_of_masks(flags, bits, masks)
                        : code == "DX10"        ? read_extension(in)
                                                : layout_of_code(code);
  return {{width, height}, layout, in.rest()};
}

// `rows` has up to four rows of `width` texels.
void decode_block_row(BlockCoding coding, ByteCursor blocks, std::size_t width, std::span<std::uint8_t> rows) {
  for (std::size_t left = 0; left < width; left += 4) {
    const TexelBlock block = decode_block(coding, blocks.take(block_size(coding)));
    for (std::size_t y = 0; y < rows.size() / (4 * width); ++y) {
      for (std::size_t x = left; x < std::min(left + 4, width); ++x) {
        std::ranges::copy(block[4 * y + x - left], &rows[4 * (y * width + x)]);
      }
    }
  }
}

bool matches(std::string_view bytes) { return bytes.starts_with("DDS "); }

Size measure(std::string_view bytes) { return read_surface(bytes).size; }

void decode(std::string_view bytes, Bitmap& bitmap) {
  const Surface surface = read_surface(bytes);
  const std::optional<BlockCoding> coding = surface.layout.coding;
  const std::size_t width = bitmap.width;
  const std::size_t band_rows = coding ? 4 : 1;
  const std::size_t band_bytes = coding ? (width + 3) / 4 * block_size(*coding) : width * surface.layout.pixel.bytes;
  const std::size_t bands = (bitmap.height + band_rows - 1) / band_rows;
  ByteCursor(surface.data).require(bands * band_bytes);

  std::uint8_t* channels = allocate<std::uint8_t>(bitmap);
  tbb::parallel_for(std::size_t{0}, bands, [&](std::size_t band) {
    const std::string_view source = surface.data.substr(band * band_bytes, band_bytes);
    const std::size_t top = band * band_rows;
    const std::span rows(channels + 4 * width * top, 4 * width * std::min(band_rows, bitmap.height - top));
    if (!coding) return unpack(unsigned_data(source), surface.layout.pixel, rows);
    decode_block_row(*coding, ByteCursor(source), width, rows);
  });
  if (surface.layout.premultiplied) divide_by_alpha(bitmap);
}

}  // namespace

const Format dds{"DDS", matches, measure, decode};

}  // namespace warpath::codecs
