// EXR and Radiance files as textures and skies: alpha, windows, primaries, cube maps and the order of scan lines.
#include <cmath>
#include <numbers>

#include <ImfChannelList.h>
#include <ImfEnvmap.h>
#include <ImfFrameBuffer.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_vector.hpp>

#include "host/image/codecs/codecs.h"
#include "host/system/files.h"
#include "test/support/scratch_folder.h"

namespace warpath::test {
namespace {

using Floats = std::vector<float>;

struct FloatMaps {
  ScratchFolder folder;
  std::filesystem::path file = folder / "map.exr";

  // `texels` is the data window, with a value for each letter of `channels`.
  void write(Imf::Header header, const Floats& texels, std::string_view channels = "RGB") const {
    Imf::FrameBuffer buffer;
    for (std::size_t i = 0; i < channels.size(); ++i) {
      const std::string name(1, channels[i]);
      header.channels().insert(name, Imf::Channel(Imf::FLOAT));
      buffer.insert(name,
                    Imf::Slice::Make(Imf::FLOAT, &texels[i], header.dataWindow(), channels.size() * sizeof(float)));
    }
    Imf::OutputFile exr(file.c_str(), header);
    exr.setFrameBuffer(buffer);
    exr.writePixels(header.dataWindow().size().y + 1);
  }

  Floats sky() const { return std::get<Floats>(load_bitmap(file).texels); }
  Floats texture() const { return std::get<Floats>(decode_bitmap(read_file(file), "map").texels); }
};

}  // namespace

TEST_CASE_METHOD(FloatMaps, "An EXR texture is divided by its alpha, and a sky is not") {
  const Floats stored{0.25, 0.125, 1, 0.5, 3, 2, 1, 0};
  write({2, 1}, stored, "RGBA");
  CHECK(texture() == Floats{0.5, 0.25, 2, 0.5, 3, 2, 1, 0});
  CHECK(sky() == stored);
}

TEST_CASE_METHOD(FloatMaps, "An EXR map is its display window, whether its data is smaller or larger") {
  write({Imath::Box2i({5, 5}, {5, 6}), Imath::Box2i({5, 5}, {5, 5})}, {2}, "Y");
  CHECK(sky() == Floats{2, 2, 2, 1, 0, 0, 0, 1});
  write({Imath::Box2i({0, 0}, {0, 0}), Imath::Box2i({-1, 0}, {1, 0})}, {2, 3, 4}, "Y");
  CHECK(sky() == Floats{3, 3, 3, 1});
}

TEST_CASE_METHOD(FloatMaps, "An EXR map in ACEScg is converted to Rec. 709, and one in Rec. 709 keeps its bits") {
  const Floats stored{1, 1, 1, 0.5, 0.25, 0.125};
  // By the matrix that ACES publishes, whose first row is 1.70505, -0.62179, -0.08326.
  const Floats in_rec709{1, 1, 1, 1, 0.68667F, 0.21875F, 0.09988F, 1};
  const auto converted = Catch::Matchers::Approx(in_rec709).margin(1e-3);
  Imf::Header by_primaries(2, 1);
  Imf::addChromaticities(by_primaries, {{0.713F, 0.293F}, {0.165F, 0.83F}, {0.128F, 0.044F}, {0.32168F, 0.33767F}});
  write(by_primaries, stored);
  CHECK_THAT(sky(), converted);
  CHECK_THAT(texture(), converted);

  Imf::Header by_name(2, 1);
  Imf::addColorInteropID(by_name, "lin_ap1_scene");
  write(by_name, stored);
  CHECK_THAT(sky(), converted);

  Imf::addChromaticities(by_primaries, {{0.64F, 0.33F}, {0.3F, 0.6F}, {0.15F, 0.06F}, {0.31271F, 0.32902F}});
  write(by_primaries, stored);
  CHECK(sky() == Floats{1, 1, 1, 1, 0.5, 0.25, 0.125, 1});
}

TEST_CASE_METHOD(FloatMaps, "An EXR cube map gives the same radiance in each direction as a sky") {
  constexpr int face_side = 16;
  Imf::Header header(face_side, 6 * face_side);
  Imf::addEnvmap(header, Imf::ENVMAP_CUBE);
  // The radiance is the direction, plus 1.
  std::vector<Imath::V3f> radiance(6 * face_side * face_side);
  for (int i = 0; i < 6 * face_side * face_side; ++i) {
    const auto face = static_cast<Imf::CubeMapFace>(i / (face_side * face_side));
    const Imath::V2f in_face(i % face_side, i / face_side % face_side);
    const Imath::V2i pixel(Imf::CubeMap::pixelPosition(face, header.dataWindow(), in_face));
    radiance[pixel.y * face_side + pixel.x] =
        Imf::CubeMap::direction(face, header.dataWindow(), in_face).normalized() + Imath::V3f(1);
  }
  Floats stored;
  for (const Imath::V3f& value : radiance) stored.insert(stored.end(), {value.x, value.y, value.z});
  write(header, stored);

  Floats expected;
  for (int i = 0; i < 8 * face_side * face_side; ++i) {
    const int row = i / (4 * face_side);
    const float polar = std::numbers::pi * (row + 0.5) / (2 * face_side);
    const float azimuth = std::numbers::pi * (i % (4 * face_side) + 0.5) / (2 * face_side);
    const float across = std::sin(polar);
    expected.insert(expected.end(),
                    {1 + across * std::sin(azimuth), 1 + std::cos(polar), 1 - across * std::cos(azimuth), 1});
  }
  CHECK_THAT(sky(), Catch::Matchers::Approx(expected).margin(0.01));
}

TEST_CASE("A Radiance file may be stored by columns, and its EXPOSURE is not applied") {
  const auto reds = [](const std::string& size) {
    std::string file = "#?RADIANCE\nEXPOSURE=4\n\n" + size + '\n';
    for (char red = 2; red < 8; ++red) file += {red, 0, 0, static_cast<char>(136)};
    const Bitmap bitmap = decode_bitmap(file, "sky");
    CHECK(bitmap.width == 3);
    Floats values;
    for (std::size_t i = 0; i < 6; ++i) values.push_back(std::get<Floats>(bitmap.texels)[4 * i]);
    return values;
  };
  CHECK(reds("-Y 2 +X 3") == Floats{2, 3, 4, 5, 6, 7});
  CHECK(reds("+X 3 -Y 2") == Floats{2, 4, 6, 3, 5, 7});
  CHECK(reds("-X 3 +Y 2") == Floats{7, 5, 3, 6, 4, 2});
}

}  // namespace warpath::test
