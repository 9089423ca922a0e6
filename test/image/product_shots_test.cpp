// AgX, white balance, backdrops, JPEG files and half-float EXRs.
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include <warpath/error.h>
#include <warpath/merge.h>
#include <warpath/picture.h>

#include "host/image/display/tone_map.h"
#include "host/image/planes.h"
#include "test/image/made_images.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Codes = std::vector<std::uint8_t>;

constexpr Display as_it_is{0, ToneMap::linear};

// One row of premultiplied greys.
Image grey_row(const std::vector<float>& greys, const std::vector<float>& alphas) {
  Image image = paint(static_cast<int>(greys.size()), 1, [&](int x, int, int) { return greys[x]; });
  image.channels.push_back({"A", alphas});
  return image;
}

}  // namespace

TEST_CASE("AgX has its pivot, slope and ends, and fades bright colours to white") {
  const auto encoded = [](float stops) {
    const float value = 0.18F * std::exp2(stops);
    return std::pow(apply_tone_map({value, value, value}, ToneMap::agx)[1], 1 / 2.2F);
  };
  CHECK(encoded(0) == Approx(0.5));
  CHECK((encoded(0.05F) - encoded(-0.05F)) / (0.1F / 16.5F) == Approx(2).epsilon(1e-3));
  CHECK(encoded(-9.99F) == Approx(0).margin(1e-3));
  CHECK(encoded(6.49F) == Approx(1).margin(1e-3));
  CHECK(apply_tone_map({1, 0, 0}, ToneMap::agx)[1] < 0.1F);
  CHECK(apply_tone_map({100, 0, 0}, ToneMap::agx)[1] > 0.7F);
}

TEST_CASE("White balance makes the CIE's illuminants white") {
  // In linear Rec. 709, with a luminance of 1: A, D50, D65 and D75.
  const std::pair<float, Colour> illuminants[] = {{2856, {1.8452F, 0.8262F, 0.2333F}},
                                                  {5003, {1.1761F, 0.9757F, 0.7218F}},
                                                  {6504, {1, 1, 1}},
                                                  {7504, {0.9291F, 1.0064F, 1.1453F}}};
  for (const auto& [kelvin, light] : illuminants) {
    for (const float value : WhiteBalance::of(kelvin)(light)) CHECK(value == Approx(1).margin(0.005));
  }
  CHECK_THROWS_WITH(WhiteBalance::of(100), says("kelvin"));
}

TEST_CASE("A backdrop keeps its colour, and is blended in linear light") {
  const Image image = grey_row({0, 0, 0.25F, 0.5F}, {0, 0.5F, 1, 0.01F});
  const Picture picture = picture_over({{1, 0.2F, 0}}, image, as_it_is);
  CHECK(!picture.has_alpha);
  // Nothing, half a shadow, the model, and a highlight on glass.
  CHECK(picture.texels == Codes{255, 51, 0, 188, 35, 0, 137, 137, 137, 255, 193, 188});
  CHECK(picture_over({}, image, {-3, ToneMap::agx, 3000}).texels[2] == 255);
  CHECK_THROWS_WITH(picture_over({}, paint(1, 1, [](int, int, int) { return 0; })), says("no alpha"));
}

TEST_CASE("A backdrop's image covers the frame, also under a crop") {
  Codes texels;
  for (const std::uint8_t code : Codes{10, 20, 30, 40}) texels.insert(texels.end(), {code, code, code, 255});
  const Backdrop backdrop{.image = std::make_shared<Bitmap>(Bitmap{"ramp", 4, 1, texels})};
  CHECK(picture_over(backdrop, grey_row({0, 0}, {0, 0})).texels == Codes{20, 20, 20, 30, 30, 30});
  Image part = grey_row({0}, {0});
  part.left = 3;
  part.frame_width = 4;
  part.frame_height = 1;
  CHECK(picture_over(backdrop, part).texels == Codes{40, 40, 40});
}

TEST_CASE("A JPEG shows a transparent picture over white") {
  const ScratchFolder folder;
  write_picture(picture_of(grey_row({0, 0}, {0.5F, 0.5F}), as_it_is), folder / "a.JPG");
  const Bitmap read = load_bitmap(folder / "a.JPG");
  CHECK(std::get<Codes>(read.texels)[0] == Approx(187).margin(1));
  CHECK(std::get<Codes>(read.texels)[3] == 255);
}

TEST_CASE("A picture with too few texels is not written as a JPEG") {
  const ScratchFolder folder;
  for (const bool has_alpha : {false, true})
    CHECK_THROWS_AS(write_picture({64, 64, has_alpha, Codes(6)}, folder / "a.jpg"), Error);
}

TEST_CASE("A half-float EXR rounds colours, keeps depths, and cannot be merged") {
  const ScratchFolder folder;
  const auto value = [](int x, int, int, std::uint64_t) { return x == 0 ? 1.0 / 3 : 1e6; };
  const Image image = expose_film(2, 1, {{0, 4}}, value, {"R", "G", "B", "Z"});
  write_half_exr(image, folder / "a.exr");
  const Image read = read_image(folder / "a.exr");
  CHECK(read.channels.size() == 4);
  CHECK(read.find("G")->values == std::vector{1365.0F / 4096, 65504.0F});
  CHECK(read.find("Z")->values == image.find("Z")->values);
  CHECK_THROWS_WITH(require_sums(read, "a.exr"), says("OutputOptions::half"));
}

}  // namespace warpath::test
