#include "host/image/codecs/codecs.h"

#include <catch2/generators/catch_generators.hpp>
#include <turbojpeg.h>
#include <webp/encode.h>

#include <warpath/image.h>

#include "test/fuzz/allocation_cap.h"
#include "test/import/inputs.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;

template <typename Channels = Bytes>
Channels decode(const std::string& file) {
  return std::get<Channels>(decode_bitmap(file, "image").texels);
}

// 16 x 16 pixels of one colour.
std::string jpeg(const Bytes& pixel, TJPF format, bool progressive = false) {
  Bytes pixels;
  for (int i = 0; i < 256; ++i) pixels.insert(pixels.end(), pixel.begin(), pixel.end());
  const std::unique_ptr<void, decltype(&tj3Destroy)> encoder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  tj3Set(encoder.get(), TJPARAM_QUALITY, 100);
  tj3Set(encoder.get(), TJPARAM_SUBSAMP, format == TJPF_GRAY ? TJSAMP_GRAY : TJSAMP_444);
  tj3Set(encoder.get(), TJPARAM_PROGRESSIVE, progressive ? 1 : 0);
  unsigned char* data = nullptr;
  std::size_t size = 0;
  REQUIRE(tj3Compress8(encoder.get(), pixels.data(), 16, 0, 16, format, &data, &size) == 0);
  const std::unique_ptr<unsigned char, decltype(&tj3Free)> owner(data, tj3Free);
  return {data, data + size};
}

std::string webp(const Bytes& two_pixels) {
  std::uint8_t* data = nullptr;
  const std::size_t size = WebPEncodeLosslessRGBA(two_pixels.data(), 2, 1, 8, &data);
  const std::unique_ptr<std::uint8_t, decltype(&WebPFree)> owner(data, WebPFree);
  return {data, data + size};
}

// Of one column and two rows.
std::string tga_header(std::uint8_t type, std::uint8_t bits, std::uint8_t descriptor) {
  const std::uint8_t mapped = type == 1 ? 1 : 0;
  return bytes({0, mapped, type, 0, 0, 2, 0, 24, 0, 0, 0, 0, 1, 0, 2, 0, bits, descriptor});
}

const std::string radiance_header = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n";

TEST_CASE("PNG of every layout gives its stored values, whatever its gamma") {
  CHECK(decode(png(bytes({1, 2, 3, 4}))) == Bytes{1, 2, 3, 4});
  CHECK(decode(png(bytes({1, 2, 3}), {.color_type = 2})) == Bytes{1, 2, 3, 255});
  CHECK(decode(png(bytes({128, 9}), {.color_type = 4})) == Bytes{128, 128, 128, 9});
  CHECK(decode(png(bytes({0x80}), {.width = 2, .color_type = 0, .bits = 1})) ==
        Bytes{255, 255, 255, 255, 0, 0, 0, 255});
  CHECK(decode(png(bytes({0x10}), {.width = 2, .color_type = 3, .bits = 4, .palette = bytes({1, 2, 3, 4, 5, 6})})) ==
        Bytes{4, 5, 6, 255, 1, 2, 3, 0});
  CHECK(decode(png(bytes({7, 8}), {.height = 2, .color_type = 0, .interlaced = true})) ==
        Bytes{7, 7, 7, 255, 8, 8, 8, 255});
  using Words = std::vector<std::uint16_t>;
  CHECK(decode<Words>(png(bytes({0x80, 1}), {.color_type = 0, .bits = 16})) == Words{0x8001, 0x8001, 0x8001, 0xFFFF});
}

TEST_CASE("JPEG is read in colour, in grey, in inks and progressive") {
  const auto first_texel = [](const std::string& file) {
    const Bytes all = decode(file);
    CHECK(all.size() == 4 * 256);
    return std::array{all[0], all[1], all[2], all[3]};
  };
  CHECK(near(first_texel(jpeg({200, 100, 50}, TJPF_RGB)), {200, 100, 50, 255}, 2));
  CHECK(near(first_texel(jpeg({200, 100, 50}, TJPF_RGB, true)), {200, 100, 50, 255}, 2));
  CHECK(near(first_texel(jpeg({90}, TJPF_GRAY)), {90, 90, 90, 255}, 2));
  CHECK(near(first_texel(jpeg({200, 100, 50, 128}, TJPF_CMYK)), {100, 50, 25, 255}, 2));
}

TEST_CASE("WebP keeps its alpha") {
  const Bytes pixels{1, 2, 3, 4, 250, 251, 252, 255};
  CHECK(decode(webp(pixels)) == pixels);
}

TEST_CASE("TGA is read raw, run-length coded, mapped and grey, from the top or the bottom") {
  CHECK(decode(tga_header(2, 24, 0) + bytes({1, 2, 3, 4, 5, 6})) == Bytes{6, 5, 4, 255, 3, 2, 1, 255});
  CHECK(decode(tga_header(2, 32, 0x28) + bytes({1, 2, 3, 9, 4, 5, 6, 0})) == Bytes{3, 2, 1, 9, 6, 5, 4, 0});
  CHECK(decode(tga_header(10, 32, 0) + bytes({0x81, 1, 2, 3, 0})) == Bytes{3, 2, 1, 255, 3, 2, 1, 255});
  CHECK(decode(tga_header(1, 8, 0x20) + bytes({1, 2, 3, 4, 5, 6, 1, 0})) == Bytes{6, 5, 4, 255, 3, 2, 1, 255});
  CHECK(decode(tga_header(3, 8, 0x20) + bytes({7, 8})) == Bytes{7, 7, 7, 255, 8, 8, 8, 255});
  CHECK(decode(tga_header(2, 16, 0x20) + bytes({0, 0x7C, 0x1F, 0})) == Bytes{255, 0, 0, 255, 0, 0, 255, 255});
}

TEST_CASE("Radiance HDR is read flat and run-length coded") {
  CHECK(decode<Floats>(radiance_header + "+Y 2 +X 1\n" + bytes({128, 64, 0, 129, 128, 0, 0, 139})) ==
        Floats{1024, 0, 0, 1, 1, 0.5, 0, 1});
  const Floats row =
      decode<Floats>(radiance_header + "-Y 1 +X 8\n" + bytes({2, 2, 0, 8, 136, 128, 135, 0, 1, 64, 136, 32, 136, 130}));
  CHECK(Floats(row.begin() + 24, row.end()) == Floats{2, 0, 0.5, 1, 2, 1, 0.5, 1});
}

TEST_CASE("EXR and PFM keep values beyond the range of a half") {
  const ScratchFolder folder;
  write_exr({.width = 1,
             .height = 2,
             .frame_width = 1,
             .frame_height = 2,
             .channels = {{"R", {1e6F, 4}}, {"G", {2, 5}}, {"B", {3, 6}}}},
            folder / "sky.exr");
  folder.write("sky.pfm", "PF\n1 2\n-1\n" + bytes_of<float>({4, 5, 6, 1e6F, 2, 3}));
  const Bitmap bitmap = load_bitmap(folder / GENERATE("sky.exr", "sky.pfm"));
  CHECK(bitmap.height == 2);
  CHECK(std::get<Floats>(bitmap.texels) == Floats{1e6F, 2, 3, 1, 4, 5, 6, 1});
}

TEST_CASE("An image cut short is refused by name") {
  const std::string png_file = png(std::string(400, 'x'), {.width = 10, .height = 10});
  for (const std::string& file :
       {png_file.substr(0, png_file.size() - 16), jpeg({1, 2, 3}, TJPF_RGB), webp(Bytes(8, 7)),
        tga_header(2, 24, 0) + "abcdef", radiance_header + "-Y 2 +X 1\nabcdefgh"}) {
    CHECK_THROWS_WITH(decode_bitmap(file.substr(0, file.size() - 5), "cut"), says("cut: cannot decode"));
  }
}

TEST_CASE("What is no image, or too large a one, is refused before it is decoded") {
  CHECK_THROWS_WITH(decode(""), says("empty"));
  CHECK_THROWS_WITH(decode("version https://git-lfs.github.com/spec/v1\n"), says("git lfs pull"));
  CHECK_THROWS_WITH(decode("8BPS, and what follows it"), says("a format that is not read"));
  CHECK_THROWS_WITH(decode(radiance_header + "-Y 1 +X 40000\n"), says("past the limit"));
  CHECK_THROWS_WITH(decode(radiance_header + "-Y 30000 +X 30000\n"), says("past the limit"));
  CHECK_THROWS_WITH(decode(radiance_header + "-Y 16000 +X 32000\n"), says("ends early"));
  const std::string wide_jpeg = replaced(jpeg({90}, TJPF_GRAY), bytes({8, 0, 16, 0, 16}), bytes({8, 64, 0, 64, 0}));
  const AllocationCap cap(1 << 20);
  CHECK_THROWS_WITH(decode(wide_jpeg), says("ends early"));
}

}  // namespace
}  // namespace warpath::test
