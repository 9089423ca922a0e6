// The camera, the film's layers, and the choice of a view.
#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/stage.h>

#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

struct Spot {
  double x = 0;  // in pixels from the top left
  double y = 0;
  double x_variance = 0;
};

Spot spot_of(const Image& image) {
  double total = 0;
  Spot spot;
  for (std::uint32_t y = 0; y < image.height; ++y) {
    for (std::uint32_t x = 0; x < image.width; ++x) {
      const double weight = image.channels[0].values[y * image.width + x];
      total += weight;
      spot = {spot.x + weight * (x + 0.5), spot.y + weight * (y + 0.5),
              spot.x_variance + weight * (x + 0.5) * (x + 0.5)};
    }
  }
  return {spot.x / total, spot.y / total, spot.x_variance / total - spot.x * spot.x / (total * total)};
}

}  // namespace

DEVICE_TEST_CASE("The field of view is vertical and whole, and rows run from the top") {
  Shot shot{.settings = {.width = 64, .height = 32, .camera = {.fov = 60}}};
  shot.add(square(0.0361F), lamp(1), {moved({0.57735, 0.288675, -1})});
  const Spot spot = spot_of(shot.image(device, 64));
  CHECK(spot.x == Approx(48).margin(0.02));
  CHECK(spot.y == Approx(8).margin(0.02));
}

DEVICE_TEST_CASE("A thin lens blurs by its radius, away from its focus only") {
  Shot shot{.settings = {.width = 21, .height = 21, .camera = {.fov = 90}, .aperture = 0.8, .focus_distance = 2}};
  shot.add(square(0.09F), lamp(1), {moved({0, 0, -2})});
  CHECK(spot_of(shot.image(device, 64)).x_variance < 1e-6);
  shot.settings.focus_distance = 1e6;
  // A disc of radius r has a variance of r^2 / 4, and the pixel and the lamp add about a twelfth each.
  CHECK(spot_of(shot.image(device, 8192)).x_variance == Approx(4.2 * 4.2 / 4 + 1.0 / 6).epsilon(0.04));
}

DEVICE_TEST_CASE("Each pixel filter has its width, and keeps the image's sum") {
  const auto [filter, variance] = GENERATE(Catch::Generators::table<PixelFilter, double>(
      {{PixelFilter::box, 0}, {PixelFilter::gaussian, 0.325}, {PixelFilter::blackman_harris, 0.237}}));
  Shot shot{
      .settings = {.width = 7, .height = 7, .camera = {.eye = {0, 0, 1}, .orthographic_height = 7}, .filter = filter}};
  shot.add(square(0.5F), lamp(49));
  const Image image = shot.image(device, 8192);
  CHECK(mean_radiance(image) == Approx(1).epsilon(5e-3));
  CHECK(spot_of(image).x_variance == Approx(variance).margin(0.004));
}

DEVICE_TEST_CASE("Layers hold the first hit's values, and a transparent sky still lights the scene") {
  Shot shot = furnace();
  shot.settings = {.width = 2,
                   .height = 1,
                   .camera = {.eye = {0, 0, 5}, .orthographic_height = 1},
                   .transparent = true,
                   .layers = {Layer::albedo, Layer::normal, Layer::depth, Layer::position}};
  shot.add(square(), lambert(0.25F), {moved({-1, 0, -2})});
  const Image image = shot.image(device, 256);
  const std::map<std::string, double> expected{{"G", 0.25}, {"A", 1}, {"Albedo.B", 0.25}, {"N.X", 0},
                                               {"N.Z", 1},  {"Z", 7}, {"P.X", -0.5},      {"P.Z", -2}};
  for (const auto& [channel, value] : expected) {
    CAPTURE(channel);
    CHECK(value_at(image, channel, 0, 0) == Approx(value).margin(1e-3));
    CHECK(value_at(image, channel, 1, 0) == 0);
  }
}

DEVICE_TEST_CASE("A crop window has the whole frame's bits") {
  Shot shot = general_shot();
  const Image whole = shot.image(device, 3);
  shot.settings.crop = {5, 3, 11, 6};
  const Image part = shot.image(device, 3);
  REQUIRE(std::tuple(part.width, part.height, part.left, part.top, part.frame_width) == std::tuple(11U, 6U, 5, 3, 33U));
  for (std::uint32_t i = 0; i < 66; ++i)
    CHECK(part.channels[1].values[i] == value_at(whole, "G", 5 + i % 11, 3 + i / 11));
}

DEVICE_TEST_CASE("A clamp keeps a sample's colour") {
  Shot shot{.lighting = {.sky_radiance = {8, 4, 2}}};
  shot.settings.clamp = 2;
  const Image image = shot.image(device, 2);
  CHECK(std::array{value_at(image, "R", 0, 0), value_at(image, "B", 0, 0)} == std::array{2.0F, 0.5F});
}

TEST_CASE("The automatic view holds the whole model and nearly fills the frame, at any scale and aspect") {
  const double scale = GENERATE(1e-4, 1.0, 1e5);
  const Float3 shape = GENERATE(Float3{1, 1, 1}, Float3{5, 0.01F, 3}, Float3{0.01F, 4, 1});
  const auto size = GENERATE(std::array{64U, 36U}, std::array{30U, 60U});
  CAPTURE(scale, shape, size);
  Shot shot;
  shot.add(cube(shape), lambert(0.5F), {moved({20 * scale, 0, 0}, {scale, scale, scale})});
  shot.settings.transparent = true;
  const std::vector<std::string> notes = stage({.size = size}, shot.scene, shot.lighting, shot.settings);
  REQUIRE(notes.size() == 2);
  const Image image = shot.image(cpu(), 4);
  double reach = 0;
  for (std::uint32_t i = 0; i < size[0] * size[1]; ++i) {
    const std::uint32_t y = i / size[0];
    if (image.find("A")->values[i] == 0) continue;
    reach = std::max({reach, std::abs((i % size[0] + 0.5) / size[0] - 0.5), std::abs((y + 0.5) / size[1] - 0.5)});
  }
  CHECK(reach == Approx(0.43).margin(0.035));
  CHECK(mean_radiance(image) > 0.005);
}

TEST_CASE("The framing options move the model and the view as they say") {
  Shot shot;
  shot.add(cube({1, 2, 3}), lambert(0.5F));
  shot.scene.cameras = {{.name = "1", .eye = {0, 0, 10}}, {.name = "side", .eye = {0, 0, 20}}};
  const auto staged = [&](const Staging& staging) {
    Shot copy = shot;
    stage(staging, copy.scene, copy.lighting, copy.settings);
    return copy;
  };
  CHECK(staged({.camera = "side"}).settings.camera.eye[2] == 20);
  CHECK(staged({.camera = "1"}).settings.camera.eye[2] == 10);
  CHECK(staged({.camera = "0"}).settings.camera.eye[2] == 10);
  CHECK_THROWS_WITH(staged({.camera = "top"}), ContainsSubstring("1 (side)"));
  CHECK_THROWS_WITH(staged({.eye = {{1, 1, 1}}, .zoom = 2}), ContainsSubstring("`Staging::zoom`"));
  CHECK(staged({.z_up = true}).settings.camera.eye[1] == 10);

  const double far = staged({.orbit = {{90, 0}}}).settings.camera.eye[0];
  CHECK(staged({.orbit = {{90, 0}}, .zoom = 0.5}).settings.camera.eye[0] == Approx(2 * far).epsilon(1e-3));
  const Camera magnified = staged({.orbit = {{90, 0}}, .zoom = 8}).settings.camera;
  CHECK((magnified.eye[0] == far && magnified.fov == Approx(3.837).epsilon(1e-3)));
  const Camera parallel = staged({.orthographic_height = 40, .orbit = {{0, 20}}, .zoom = 2}).settings.camera;
  CHECK(parallel.orthographic_height == 20);
  CHECK(parallel.eye[1] - 10 * std::cos(std::numbers::pi / 9) > -2);
  CHECK(staged({.orbit = {{0, 90}}}).settings.camera.eye[1] > 2);

  Shot grounded =
      staged({.size = {{1, 1}}, .eye = {{5, 4, 0}}, .target = {{5, 0, 0}}, .fov = 1, .z_up = true, .ground = true});
  grounded.settings.layers = {Layer::position};
  CHECK(value_at(grounded.image(cpu(), 1), "P.Y", 0, 0) == Approx(-3).margin(1e-3));

  shot.settings.aperture = 0.1;
  CHECK(staged({}).settings.focus_distance == Approx(7));
}

}  // namespace warpath::test
