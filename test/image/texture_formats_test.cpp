// BMP, GIF, TIFF and DDS textures, TGA's alpha, and what is said of the formats that are not read.
#include <bit>
#include <memory>
#include <random>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <tiffio.h>

#include <warpath/error.h>

#include "host/image/codecs/codecs.h"
#include "host/system/files.h"
#include "test/image/made_images.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::uint16_t>;
using Floats = std::vector<float>;

template <typename Number>
std::string packed(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}
const auto u8 = packed<std::uint8_t>;
const auto u16 = packed<std::uint16_t>;
const auto u32 = packed<std::uint32_t>;

template <typename Channels = Bytes>
Channels decode(const std::string& file) {
  return std::get<Channels>(decode_bitmap(file, "image").texels);
}

Bytes texel(const Bytes& texels, std::size_t index) { return {&texels.at(4 * index), &texels[4 * index] + 4}; }

struct BmpLayout {
  std::uint16_t bits = 24;
  std::uint32_t compression = 0;
  std::int32_t height = 2;
  std::string header_tail;
  std::string palette;  // or the masks that follow a short header
};

// One pixel wide.
std::string bmp(const std::string& rows, const BmpLayout& layout = {}) {
  const std::uint32_t header_size = 40 + layout.header_tail.size();
  const std::uint32_t start = 14 + header_size + layout.palette.size();
  const std::uint32_t colours = layout.bits <= 8 ? layout.palette.size() / 4 : 0;
  const std::uint32_t size = rows.size();
  return "BM" + u32({start + size, 0, start, header_size, 1, std::bit_cast<std::uint32_t>(layout.height)}) +
         u16({1, layout.bits}) + u32({layout.compression, size, 0, 0, colours, 0}) + layout.header_tail +
         layout.palette + rows;
}

const std::string two_colours = u8({1, 2, 3, 0, 4, 5, 6, 0});
const std::string run_length_bmp = bmp(u8({1, 0, 0, 0, 1, 1, 0, 1}), {8, 1, 2, "", two_colours});

// A frame of two pixels, colours 0 and 1, at the right of a screen that is `width` by 1.
std::string gif(std::uint16_t width, const std::string& extension = "") {
  return "GIF89a" + u16({width, 1}) + u8({0x80, 0, 0, 1, 2, 3, 4, 5, 6}) + extension + "," +
         u16({static_cast<std::uint16_t>(width - 2), 0, 2, 1}) + u8({0, 2, 2, 0x44, 0x0A, 0}) + ";";
}

struct TiffLayout {
  int photometric = PHOTOMETRIC_RGB;
  int format = SAMPLEFORMAT_UINT;
  int compression = COMPRESSION_LZW;
  Words extra{EXTRASAMPLE_UNASSALPHA};
  int orientation = ORIENTATION_TOPLEFT;
  bool planar = false;
  bool tiled = false;
  const char* mode = "w";
};

// One pixel wide and two high.
template <typename Sample>
std::string tiff(const std::vector<Sample>& samples, const TiffLayout& layout = {}) {
  const ScratchFolder folder;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFOpen((folder / "a.tif").c_str(), layout.mode), TIFFClose);
  const int count = samples.size() / 2;
  const auto set = [&](std::uint32_t tag, auto... values) { REQUIRE(TIFFSetField(file.get(), tag, values...) == 1); };
  set(TIFFTAG_IMAGEWIDTH, 1);
  set(TIFFTAG_IMAGELENGTH, 2);
  set(TIFFTAG_SAMPLESPERPIXEL, count);
  set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(Sample)));
  set(TIFFTAG_SAMPLEFORMAT, layout.format);
  set(TIFFTAG_PHOTOMETRIC, layout.photometric);
  set(TIFFTAG_COMPRESSION, layout.compression);
  set(TIFFTAG_ORIENTATION, layout.orientation);
  set(TIFFTAG_PLANARCONFIG, layout.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  if (count != 1 && count != 3 && !layout.extra.empty() && layout.photometric != PHOTOMETRIC_SEPARATED)
    set(TIFFTAG_EXTRASAMPLES, static_cast<int>(layout.extra.size()), layout.extra.data());
  const int tile = layout.tiled ? 16 : 1;
  if (layout.tiled) set(TIFFTAG_TILEWIDTH, tile);
  layout.tiled ? set(TIFFTAG_TILELENGTH, tile) : set(TIFFTAG_ROWSPERSTRIP, 2);
  const int together = layout.planar ? 1 : count;
  for (int plane = 0; plane < count / together; ++plane) {
    std::vector<Sample> chunk(together * tile * std::max(tile, 2));
    for (int y = 0; y < 2; ++y) std::copy_n(&samples[y * count + plane], together, &chunk[y * tile * together]);
    const auto write = layout.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
    REQUIRE(write(file.get(), plane, chunk.data(), chunk.size() * sizeof(Sample)) > 0);
  }
  file.reset();
  return read_file(folder / "a.tif");
}

// `format` is the 28 bytes from the pixel format's flags on.
std::string dds(std::uint32_t width, std::uint32_t height, const std::string& format, const std::string& data) {
  return "DDS " + u32({124, 0x1007, height, width}) + std::string(56, '\0') + u32({32}) + format +
         std::string(20, '\0') + data;
}

std::string code(const std::string& letters) { return u32({4}) + letters + std::string(20, '\0'); }
std::string dxgi(std::uint32_t format) { return u32({format, 3, 0, 1, 0}); }

// The top row is red and the others are blue.
const std::string colour_block = u16({0xF800, 0x001F}) + u8({0, 0x55, 0x55, 0x55});

// The first texel is `first` and the second is `second`.
std::string channel_block(std::uint8_t first, std::uint8_t second) { return u8({first, second, 8, 0, 0, 0, 0, 0}); }

// One pixel of blue 10, green 20, red 30 and a fourth byte of 64.
std::string tga(std::uint8_t alpha_bits, int attributes_type = -1) {
  std::string file = u8({0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, alpha_bits, 10, 20, 30, 64});
  if (attributes_type < 0) return file;
  return file + u16({495}) + std::string(492, '\0') + static_cast<char>(attributes_type) + u32({22, 0}) +
         "TRUEVISION-XFILE." + '\0';
}

}  // namespace

TEST_CASE("BMP is read plain, mapped, run-length coded and masked, from the bottom or the top") {
  const Bytes upright{6, 5, 4, 255, 3, 2, 1, 255};
  CHECK(decode(bmp(two_colours)) == upright);
  CHECK(decode(bmp(two_colours, {.height = -2})) == Bytes{3, 2, 1, 255, 6, 5, 4, 255});
  CHECK(decode(bmp(two_colours, {.bits = 32})) == upright);
  CHECK(decode(bmp(u32({0, 1}), {.bits = 8, .palette = two_colours})) == upright);
  CHECK(decode(bmp(u32({0, 0x80}), {.bits = 1, .palette = two_colours})) == upright);
  CHECK(decode(run_length_bmp) == upright);
  // Three literal indices of four bits, the end of the row, and a run.
  CHECK(decode(bmp(u8({0, 3, 0x01, 0x10, 0, 0, 2, 0x10, 0, 1}), {4, 2, 2, "", two_colours})) == upright);
  CHECK(decode(bmp(u8({0, 2, 0, 1, 1, 1, 0, 1}), {8, 1, 2, "", two_colours})) == upright);  // skips the first row
  CHECK(decode("BM" + u32({0, 0, 32, 12}) + u16({1, 2, 1, 1}) + u8({1, 2, 3, 4, 5, 6}) + u32({0, 0x80})) == upright);
  CHECK(decode(bmp(u32({0x03E0, 0x7C00}), {.bits = 16})) == Bytes{255, 0, 0, 255, 0, 255, 0, 255});
  CHECK(decode(bmp(u32({0x07E0, 0xF800}), {.bits = 16, .compression = 3, .palette = u32({0xF800, 0x07E0, 0x1F})})) ==
        Bytes{255, 0, 0, 255, 0, 255, 0, 255});
  const std::string version_5 = u32({0xFF000000, 0xFF0000, 0xFF00, 0xFF}) + std::string(68, '\0');
  CHECK(decode(bmp(u32({0x01020304, 0x05060708}), {.bits = 32, .compression = 3, .header_tail = version_5})) ==
        Bytes{5, 6, 7, 8, 1, 2, 3, 4});
}

TEST_CASE("GIF gives its first frame, with its transparent colour, in its place on the screen") {
  CHECK(decode(gif(2)) == Bytes{1, 2, 3, 255, 4, 5, 6, 255});
  CHECK(decode(gif(2, u8({'!', 0xF9, 4, 1, 0, 0, 1, 0}))) == Bytes{1, 2, 3, 255, 4, 5, 6, 0});
  CHECK(decode(gif(3)) == Bytes{0, 0, 0, 0, 1, 2, 3, 255, 4, 5, 6, 255});
}

TEST_CASE("TIFF keeps its samples in strips, tiles and planes, in either byte order and as BigTIFF") {
  const TiffLayout layout{
      .planar = GENERATE(false, true), .tiled = GENERATE(false, true), .mode = GENERATE("w", "wb8")};
  CHECK(decode(tiff(Bytes{1, 2, 3, 4, 5, 6, 7, 8}, layout)) == Bytes{1, 2, 3, 4, 5, 6, 7, 8});
  CHECK(decode<Words>(tiff(Words{1, 2, 3, 0x8001, 5, 6}, layout)) == Words{1, 2, 3, 65535, 0x8001, 5, 6, 65535});
}

TEST_CASE("TIFF is read in grey, in floats, in inks, upside down and premultiplied") {
  CHECK(decode(tiff(Bytes{7, 8, 9, 10}, {.photometric = PHOTOMETRIC_MINISBLACK})) == Bytes{7, 7, 7, 8, 9, 9, 9, 10});
  CHECK(decode(tiff(Bytes{0, 55}, {.photometric = PHOTOMETRIC_MINISWHITE})) ==
        Bytes{255, 255, 255, 255, 200, 200, 200, 255});
  CHECK(decode<Floats>(tiff(Floats{1e6F, 2, 3, 4, 5, 6},
                            {.format = SAMPLEFORMAT_IEEEFP, .compression = COMPRESSION_ADOBE_DEFLATE})) ==
        Floats{1e6F, 2, 3, 1, 4, 5, 6, 1});
  CHECK(decode(tiff(Bytes{255, 0, 0, 0, 0, 0, 0, 255}, {.photometric = PHOTOMETRIC_SEPARATED})) ==
        Bytes{0, 255, 255, 255, 0, 0, 0, 255});
  CHECK(decode(tiff(Bytes{1, 2, 3, 4, 5, 6}, {.orientation = ORIENTATION_BOTLEFT})) ==
        Bytes{4, 5, 6, 255, 1, 2, 3, 255});
  CHECK(decode(tiff(Bytes{10, 20, 30, 51, 1, 2, 3, 255}, {.extra = {EXTRASAMPLE_ASSOCALPHA}})) ==
        Bytes{50, 100, 150, 51, 1, 2, 3, 255});
}

TEST_CASE("A TIFF's extra sample is not alpha if the file calls it unspecified") {
  const bool planar = GENERATE(false, true);
  const Bytes four{1, 2, 3, 0, 5, 6, 7, 8};
  CHECK(decode(tiff(four, {.extra = {EXTRASAMPLE_UNSPECIFIED}, .planar = planar})) ==
        Bytes{1, 2, 3, 255, 5, 6, 7, 255});
  CHECK(decode(tiff(four, {.extra = {}, .planar = planar})) == four);
  CHECK(decode(tiff(Bytes{1, 2, 3, 9, 0, 5, 6, 7, 9, 8},
                    {.extra = {EXTRASAMPLE_UNSPECIFIED, EXTRASAMPLE_UNASSALPHA}, .planar = planar})) == four);
  CHECK(decode(tiff(Bytes{7, 0, 9, 0},
                    {.photometric = PHOTOMETRIC_MINISBLACK, .extra = {EXTRASAMPLE_UNSPECIFIED}, .planar = planar})) ==
        Bytes{7, 7, 7, 255, 9, 9, 9, 255});
}

TEST_CASE("DDS is read plain and as BC1 to BC5, under either header, at sizes that are not whole blocks") {
  CHECK(decode(dds(1, 1, u32({0x41, 0, 32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000}), u8({1, 2, 3, 4}))) ==
        Bytes{3, 2, 1, 4});
  CHECK(decode(dds(2, 1, u32({0x20000, 0, 8, 0xFF, 0, 0, 0}), u8({7, 8}))) == Bytes{7, 7, 7, 255, 8, 8, 8, 255});
  CHECK(decode(dds(1, 1, code("DX10"), dxgi(28) + u8({1, 2, 3, 4}))) == Bytes{1, 2, 3, 4});

  const Bytes red_over_blue{255, 0, 0, 255, 0, 0, 255, 255};
  CHECK(decode(dds(1, 2, code("DXT1"), colour_block)) == red_over_blue);
  CHECK(decode(dds(1, 2, code("DX10"), dxgi(72) + colour_block)) == red_over_blue);
  CHECK(decode(dds(1, 1, code("DXT1"), u16({0, 1, 3, 0})))[3] == 0);
  CHECK(decode(dds(2, 1, code("DXT1"), u16({0xF800, 0x001F, 0xE, 0}))) == Bytes{170, 0, 85, 255, 85, 0, 170, 255});
  const std::string green_block = u16({0x07E0, 0, 0, 0});
  const Bytes blocks = decode(dds(5, 5, code("DXT1"), colour_block + green_block + green_block + colour_block));
  CHECK(texel(blocks, 4) == Bytes{0, 255, 0, 255});
  CHECK(texel(blocks, 18) == Bytes{0, 0, 255, 255});
  CHECK(texel(blocks, 24) == Bytes{255, 0, 0, 255});

  CHECK(decode(dds(2, 1, code("DXT3"), u32({0xF3, 0}) + colour_block)) == Bytes{255, 0, 0, 51, 255, 0, 0, 255});
  CHECK(decode(dds(2, 1, code("DXT5"), channel_block(200, 9) + colour_block)) == Bytes{255, 0, 0, 200, 255, 0, 0, 9});
  CHECK(decode(dds(2, 1, code("ATI1"), channel_block(200, 9))) == Bytes{200, 200, 200, 255, 9, 9, 9, 255});
  const auto third_and_last = [](std::uint8_t first, std::uint8_t second) {
    const Bytes texels = decode(dds(2, 1, code("ATI1"), u8({first, second, 2 + 8 * 7, 0, 0, 0, 0, 0})));
    return Bytes{texels[0], texels[4]};
  };
  CHECK(third_and_last(70, 0) == Bytes{60, 10});
  CHECK(third_and_last(0, 70) == Bytes{14, 255});
  CHECK(decode(dds(2, 1, code("ATI2"), channel_block(128, 255) + channel_block(127, 128))) ==
        Bytes{128, 127, 255, 255, 255, 128, 128, 255});
}

TEST_CASE("A TGA has alpha only if it says so") {
  CHECK(decode(tga(0)) == Bytes{30, 20, 10, 255});
  CHECK(decode(tga(8)) == Bytes{30, 20, 10, 64});
  CHECK(decode(tga(8, 0)) == Bytes{30, 20, 10, 255});
  CHECK(decode(tga(8, 3)) == Bytes{30, 20, 10, 64});
  CHECK(decode(tga(8, 4)) == Bytes{120, 80, 40, 64});
}

TEST_CASE("A sound file of a kind that is not read is named as that kind, with a way to convert it") {
  const auto check = [](const std::string& file, const std::string& cause, const std::string& advice) {
    CHECK_FALSE(count_texels(file, "image"));
    CHECK_THROWS_WITH(decode(file), says(cause) && says(advice));
  };
  check("\xABKTX 20\xBB\r\n\x1A\n" + std::string(80, '\0'), "KTX2", "ktx extract");
  check(dds(4, 4, code("DX10"), dxgi(98) + std::string(16, '\0')), "BC7", "PNG");
  check(bmp("a JPEG", {.compression = 4}), "a BMP that is neither", "PNG");
  check(tiff(std::vector<double>(6), {.format = SAMPLEFORMAT_IEEEFP}), "64-bit", "EXR");
}

TEST_CASE("A BMP, GIF, TIFF or DDS that is cut short, damaged or too large is an error, and never a crash") {
  CHECK_THROWS_WITH(decode(dds(40000, 4, code("DXT1"), "")), says("past the limit"));
  CHECK_THROWS_WITH(decode(bmp("", {.height = 40000})), says("past the limit"));
  CHECK_THROWS_WITH(decode(gif(40000)), says("past the limit"));
  std::mt19937 random(3);
  for (const std::string& file : {bmp(two_colours), run_length_bmp, gif(2), tiff(Bytes{1, 2, 3, 4, 5, 6}),
                                  dds(2, 2, code("DXT5"), channel_block(1, 2) + colour_block)}) {
    CAPTURE(file.substr(0, 2));
    for (std::size_t size = 20; size + 4 < file.size(); size += 3) {
      CAPTURE(size);
      CHECK_THROWS_WITH(decode(file.substr(0, size)), says("image: "));
    }
    for (int trial = 0; trial < 500; ++trial) {
      std::string damaged = file;
      damaged[random() % file.size()] = static_cast<char>(random());
      try {
        if (count_texels(damaged, "image").value_or(0) < 4096) decode_bitmap(damaged, "image");
      } catch (const Error& error) {
        CHECK_THAT(error.what(), says("image: "));
      }
    }
  }
}

}  // namespace warpath::test
