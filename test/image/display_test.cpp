// Tone maps, automatic exposure, and the PNG files.
#include <cmath>
#include <limits>

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <png.h>

#include <warpath/compare.h>

#include "host/image/display/exposure.h"
#include "host/image/display/tone_map.h"
#include "test/image/made_images.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Texel = std::array<std::uint8_t, 4>;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinite = std::numeric_limits<float>::infinity();

std::vector<Texel> read_texels(const std::filesystem::path& file) {
  png_image png{.version = PNG_IMAGE_VERSION};
  REQUIRE(png_image_begin_read_from_file(&png, file.c_str()));
  png.format = PNG_FORMAT_RGBA;
  std::vector<Texel> texels(std::size_t{png.width} * png.height);
  REQUIRE(png_image_finish_read(&png, nullptr, texels.data(), 0, nullptr));
  return texels;
}

Image greys(const std::vector<float>& values) {
  return paint(static_cast<int>(values.size()), 1, [&](int x, int, int) { return values[x]; });
}

double room(int x, int y, int) { return 0.02 * (1 + x / 50.0) * (0.5 + scramble(x / 8, y / 8, 0, 0)); }

}  // namespace

TEST_CASE("Every tone map rises from black to white") {
  const ToneMap tone_map = GENERATE(ToneMap::neutral, ToneMap::aces, ToneMap::reinhard, ToneMap::linear, ToneMap::agx);
  CHECK(apply_tone_map({0, -1, not_a_number}, tone_map) == Colour{0, 0, 0});
  CHECK(apply_tone_map({infinite, infinite, infinite}, tone_map)[0] == Approx(1));
  float last = 0;
  for (int step = -100; step < 100; ++step) {
    const float value = std::exp2(static_cast<float>(step) / 10);
    const float shown = apply_tone_map({value, value, value}, tone_map)[1];
    REQUIRE((shown >= last && shown <= 1));
    last = shown;
  }
}

TEST_CASE("PBR Neutral takes away the Fresnel reflection, then compresses and desaturates") {
  const Colour plain = apply_tone_map({0.74F, 0.34F, 0.14F}, ToneMap::neutral);
  CHECK((plain[0] == Approx(0.7) && plain[1] == Approx(0.3) && plain[2] == Approx(0.1)));
  CHECK(apply_tone_map({1.04F, 1.04F, 1.04F}, ToneMap::neutral)[0] == Approx(0.88));
  const Colour red = apply_tone_map({1, 0, 0}, ToneMap::neutral);
  CHECK(red[0] == Approx(0.88));
  CHECK(red[1] == Approx(0.88 * (1 - 1 / 1.018)).epsilon(1e-4));
}

TEST_CASE("A PNG holds exposed sRGB, with straight alpha") {
  const ScratchFolder folder;
  Image image = greys({0, 0.10793F, 9, not_a_number});
  CHECK(write_png(image, folder / "a.png", {1, ToneMap::linear}) == 1);
  CHECK(read_texels(folder / "a.png") ==
        std::vector<Texel>{{0, 0, 0, 255}, {128, 128, 128, 255}, {255, 255, 255, 255}, {0, 0, 0, 255}});
  image.channels.push_back({"A", {0, 0.5F, 1, 1}});
  write_png(image, folder / "a.png", {0, ToneMap::linear});
  CHECK(read_texels(folder / "a.png")[0] == Texel{0, 0, 0, 0});
  CHECK(read_texels(folder / "a.png")[1] == Texel{128, 128, 128, 128});
  CHECK_THROWS_WITH(write_png(image, folder / "a.png", {infinite}), says("the exposure is inf"));
}

TEST_CASE("Automatic exposure follows the scale of the light, and ignores lamps and empty surroundings") {
  const auto exposure = [](const PixelFormula& value) { return choose_exposure(paint(200, 100, value)); };
  const float usual = exposure(room);
  CHECK(std::exp2(usual) * 0.06 == Approx(0.3).margin(0.12));
  CHECK(exposure([](int x, int y, int c) { return 1024 * room(x, y, c); }) == Approx(usual - 10));
  CHECK(exposure([](int x, int y, int c) { return x < 20 && y < 20 ? 1e5 : room(x, y, c); }) ==
        Approx(usual).margin(0.2));
  CHECK(exposure([](int x, int y, int c) { return y < 60 ? 0 : room(x, y, c); }) == Approx(usual).margin(0.2));
  CHECK(exposure([](int x, int y, int c) { return x + y == 9 ? not_a_number : room(x, y, c); }) ==
        Approx(usual).margin(0.01));
  CHECK(exposure([](int, int, int) { return 0; }) == 0);
}

TEST_CASE("Automatic exposure shows a model's own colours under a plain sky") {
  const double albedo = GENERATE(0.02, 0.9);
  const auto model = [&](int x, int y, int) { return std::hypot(x - 100, y - 50) < 40 ? 4 * albedo : 4; };
  CHECK(choose_exposure(paint(200, 100, model)) == Approx(-2));
}

TEST_CASE("Automatic exposure does not take the darkest part of a graded sky for a plain one") {
  const auto model = [](int x, int y, int) {
    const double sine_of_elevation = (60 - y) / std::hypot(x - 100, 60 - y, 200);
    return std::hypot(x - 100, y - 50) < 25 ? 0.7 : 0.12 + 0.2 * std::max(sine_of_elevation, 0.0);
  };
  const double subject = 0.7 * std::exp2(choose_exposure(paint(200, 100, model)));
  CHECK(subject > 0.5);
  CHECK(subject < 1);  // with the sky's floor shown as 1, it would be 5.8
}

TEST_CASE("The heat map shows the sign and the size of a difference") {
  const ScratchFolder folder;
  const NamedImage reference{"reference", greys({1, 1, 1, 1, 1})};
  write_heat_map({"test", greys({1, 1.01F, 1.25F, 0.75F, not_a_number})}, {&reference, 1}, folder / "heat.png");
  const std::vector<Texel> heat = read_texels(folder / "heat.png");
  CHECK(heat[0] == Texel{0, 0, 0, 255});
  CHECK((heat[1][0] > heat[1][2] && heat[2][0] > heat[1][0]));
  CHECK(heat[3] == Texel{heat[2][2], heat[2][1], heat[2][0], 255});
  CHECK(heat[4] == Texel{255, 0, 255, 255});
}

}  // namespace warpath::test
