// PNG (ISO/IEC 15948) around libdeflate, which compresses several times faster than the zlib that libpng uses.
#include "host/image/display/png.h"

#include <algorithm>
#include <memory>
#include <vector>

#include <fmt/format.h>
#include <libdeflate.h>

#include <warpath/error.h>

namespace warpath {
namespace {

constexpr int compression_level = 1;
constexpr std::size_t max_chunk_bytes = std::size_t{1} << 30;

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

void append_chunk(std::string& png, std::string_view type, std::string_view data) {
  png += big_endian(static_cast<std::uint32_t>(data.size()));
  const std::size_t start = png.size();
  png.append(type).append(data);
  png += big_endian(libdeflate_crc32(0, &png[start], png.size() - start));
}

// Every row takes the Up filter. On rendered images it compresses as well as the costlier ones.
std::string filter_rows(std::span<const std::uint8_t> pixels, std::size_t row_bytes) {
  constexpr char up_filter = 2;
  const std::size_t rows = pixels.size() / row_bytes;
  std::string filtered(rows * (row_bytes + 1), up_filter);
  std::ranges::copy(pixels.first(row_bytes), &filtered[1]);
  for (std::size_t y = 1; y < rows; ++y) {
    const std::uint8_t* row = &pixels[y * row_bytes];
    std::transform(row, row + row_bytes, row - row_bytes, &filtered[y * (row_bytes + 1) + 1], std::minus());
  }
  return filtered;
}

std::string compress(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(compression_level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string compressed(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  compressed.resize(
      libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), compressed.data(), compressed.size()));
  return compressed;
}

std::string encode(std::span<const std::uint8_t> pixels, std::uint32_t width, std::uint32_t height, char bit_depth) {
  const std::size_t count = std::size_t{width} * height * bit_depth / 8;
  const std::size_t channels = pixels.size() == 4 * count ? 4 : 3;
  if (count == 0 || pixels.size() != channels * count) {
    throw Error(fmt::format("a PNG of {}x{} cannot be made of {} bytes; check the size", width, height, pixels.size()));
  }
  const std::string compressed = compress(filter_rows(pixels, pixels.size() / height));

  const char colour_type = channels == 4 ? 6 : 2;
  std::string png = "\x89PNG\r\n\x1A\n";
  png.reserve(compressed.size() + 128);
  append_chunk(png, "IHDR", big_endian(width) + big_endian(height) + std::string{bit_depth, colour_type, 0, 0, 0});
  append_chunk(png, "sRGB", std::string(1, '\0'));  // perceptual rendering intent
  for (std::size_t start = 0; start < compressed.size(); start += max_chunk_bytes) {
    append_chunk(png, "IDAT", std::string_view(compressed).substr(start, max_chunk_bytes));
  }
  append_chunk(png, "IEND", "");
  return png;
}

}  // namespace

std::string encode_png(std::span<const std::uint8_t> pixels, std::uint32_t width, std::uint32_t height) {
  return encode(pixels, width, height, 8);
}

std::string encode_png(std::span<const std::uint16_t> pixels, std::uint32_t width, std::uint32_t height) {
  std::vector<std::uint8_t> bytes(2 * pixels.size());
  for (std::size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<std::uint8_t>(pixels[i / 2] >> (i % 2 == 0 ? 8 : 0));
  return encode(bytes, width, height, 16);
}

}  // namespace warpath
