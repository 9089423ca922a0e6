// Calibrated cameras, samplers over the sphere, bounds and normalising.
#include <random>

#include <catch2/catch_approx.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <warpath/cameras.h>
#include <warpath/placement.h>

#include "host/scene/bounds.h"
#include "host/scene/transform.h"
#include "test/render/studio.h"

namespace warpath::test {
namespace {

using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

constexpr Double3x3 calibration{{{40, 0, 21.25}, {0, 33, 13.5}, {0, 0, 1}}};
constexpr Double4x4 pose{{{0.8, 0, -0.6, 0.2}, {0, -1, 0, 0.1}, {-0.6, 0, -0.8, 3}, {0, 0, 0, 1}}};
constexpr Distortion barrel{-0.25, 0.08, 0.004, -0.003};
constexpr Distortion rational{0.9, 0.3, -0.002, 0.005, 0.02, 0.6, 0.2, 0.01};

Camera opencv_camera(const Distortion& distortion = {}, const Double4x4& matrix = pose) {
  return camera_from_world_to_camera(intrinsics_from_opencv(calibration, 37, 30, distortion), matrix,
                                     CameraAxes::opencv);
}

std::array<double, 4> times(const Double4x4& matrix, const std::array<double, 4>& point) {
  std::array<double, 4> result{};
  for (std::size_t i = 0; i < 16; ++i) result[i / 4] += matrix[i / 4][i % 4] * point[i % 4];
  return result;
}

// As OpenCV's manual defines it.
std::array<double, 2> project(const Double3& world, const Distortion& distortion) {
  const auto [k1, k2, p1, p2, k3, k4, k5, k6] = distortion;
  const auto seen = times(pose, {world[0], world[1], world[2], 1});
  const double x = seen[0] / seen[2];
  const double y = seen[1] / seen[2];
  const double r2 = x * x + y * y;
  const double radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
  return {40 * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)) + 21.25,
          33 * (y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y) + 13.5};
}

Shot room_seen_by(const Camera& camera) {
  Shot shot = furnace();
  shot.add(cube({5, 5, 5}), lambert(0.5F));
  shot.settings = {.width = 37, .height = 30, .camera = camera, .max_bounces = 0, .layers = {Layer::position}};
  shot.settings.gbuffer = {GBufferLayer::position};
  return shot;
}

Double3 vector_at(const Image& image, const std::string& layer, std::uint32_t x, std::uint32_t y) {
  return {value_at(image, layer + ".X", x, y), value_at(image, layer + ".Y", x, y),
          value_at(image, layer + ".Z", x, y)};
}

}  // namespace

DEVICE_TEST_CASE("What an OpenCV camera sees in a pixel projects to that pixel's centre") {
  const Distortion distortion = GENERATE(Distortion{}, Distortion(barrel), Distortion(rational));
  const Image image = room_seen_by(opencv_camera(distortion)).image(device, 64);
  double worst_central = 0;
  double worst_mean = 0;
  for (std::uint32_t pixel = 0; pixel < 37 * 30; ++pixel) {
    const auto error = [&](const char* layer) {
      const auto [u, v] = project(vector_at(image, layer, pixel % 37, pixel / 37), distortion);
      return std::hypot(u - (pixel % 37 + 0.5), v - (std::floor(pixel / 37.0) + 0.5));
    };
    worst_central = std::max(worst_central, error("GBuffer.position"));
    worst_mean = std::max(worst_mean, error("P"));
  }
  CHECK(worst_central < 1e-4);
  CHECK(worst_mean < 0.05);
}

DEVICE_TEST_CASE("What an OpenGL camera sees in a pixel projects to that pixel's centre") {
  const Double4x4 projection =
      GENERATE(Double4x4{{{1.5, 0, 0.2, 0}, {0, 2.2, -0.3, 0}, {0, 0, -1, -0.2}, {0, 0, -1, 0}}},
               Double4x4{{{0.7, 0, 0, 0.2}, {0, 0.9, 0, -0.3}, {0, 0, -1, -1}, {0, 0, 0, 1}}});
  constexpr Double4x4 view{{{1.6, 0, -1.2, 0.2}, {0, 2, 0, 0.1}, {1.2, 0, 1.6, -3}, {0, 0, 0, 1}}};
  const Image image = room_seen_by(camera_from_opengl(projection, view, 37, 30)).image(device, 1);
  for (const auto& [x, y] : {std::pair(0U, 0U), std::pair(36U, 3U), std::pair(11U, 29U)}) {
    const Double3 point = vector_at(image, "GBuffer.position", x, y);
    const auto clip = times(projection, times(view, {point[0], point[1], point[2], 1}));
    CHECK(clip[3] > 0);
    CHECK((1 + clip[0] / clip[3]) * 18.5 == Approx(x + 0.5).margin(1e-3));
    CHECK((1 - clip[1] / clip[3]) * 15 == Approx(y + 0.5).margin(1e-3));
  }
}

DEVICE_TEST_CASE("A camera's own matrices give its picture, and a distorted view leaves its batch's others alone") {
  Shot shot = opaque_shot();
  const Settings plain = shot.settings;
  std::vector<Settings> views(3, plain);
  views[1].camera = camera_from_camera_to_world(intrinsics_of(plain.camera, plain.width, plain.height),
                                                camera_to_world(plain.camera, CameraAxes::opengl), CameraAxes::opengl);
  views[2].camera = views[1].camera;
  views[2].camera.intrinsics->distortion = {0.2};
  Context context(device);
  DeviceScene scene(context, shot.scene, shot.lighting);
  Film film(context, views);
  context.render(scene, film, {.samples = 3});
  const std::string expected = pixel_hash(shot.image(device, 3));
  CHECK(pixel_hash(film.image(0)) == expected);
  CHECK(pixel_hash(film.image(1)) == expected);
  CHECK(pixel_hash(film.image(2)) != expected);
  shot.settings = views[2];
  CHECK(pixel_hash(film.image(2)) == pixel_hash(shot.image(device, 3)));
  CHECK(!film.image(0).provenance->settings.contains("intrinsics"));
  CHECK(!film.image(1).provenance->settings.contains("distortion"));
  CHECK(film.image(2).provenance->settings.at("distortion") == "0.2,0,0,0,0,0,0,0");
}

TEST_CASE("A camera gives back its pose, and its calibration at any size") {
  const Camera camera = opencv_camera(barrel);
  const Double4x4 back = world_to_camera(camera, CameraAxes::opencv);
  const Double4x4 opengl = world_to_camera(camera, CameraAxes::opengl);
  for (std::size_t i = 0; i < 12; ++i) {
    CHECK(back[i / 4][i % 4] == Approx(pose[i / 4][i % 4]).margin(1e-14));
    CHECK(opengl[i / 4][i % 4] == (i < 4 ? 1 : -1) * back[i / 4][i % 4]);
  }
  const Intrinsics large = intrinsics_of(camera, 74, 90);
  CHECK(std::array{large.fx, large.fy, large.cx, large.cy} == std::array{80.0, 99.0, 42.5, 40.5});
  CHECK(large.distortion == barrel);
}

TEST_CASE("Matrices that describe no camera are refused, with the cause") {
  const auto changed = [](auto matrix, std::size_t row, std::size_t at, double value) {
    matrix[row][at] = value;
    return matrix;
  };
  CHECK_THROWS_WITH(opencv_camera({}, changed(pose, 1, 3, NAN)), ContainsSubstring("not finite"));
  CHECK_THROWS_WITH(opencv_camera({}, changed(pose, 1, 1, 1)), ContainsSubstring("mirror"));
  CHECK_THROWS_WITH(opencv_camera({}, changed(pose, 1, 1, -2)), ContainsSubstring("unevenly"));
  CHECK_THROWS_WITH(opencv_camera({}, changed(pose, 1, 1, 0)), ContainsSubstring("singular"));
  CHECK_THROWS_WITH(opencv_camera({}, changed(pose, 3, 0, 2)), ContainsSubstring("transpose"));
  CHECK_THROWS_WITH(opencv_camera({NAN}), ContainsSubstring("distortion"));
  CHECK_THROWS_WITH(intrinsics_from_opencv(changed(calibration, 0, 1, 1), 8, 8), ContainsSubstring("skew"));
  CHECK_THROWS_WITH(intrinsics_from_opencv(changed(calibration, 2, 0, 9), 8, 8), ContainsSubstring("transpose"));
  CHECK_THROWS_WITH(intrinsics_from_opencv(changed(calibration, 1, 1, -9), 8, 8), ContainsSubstring("fy"));
  CHECK_THROWS_WITH(intrinsics_from_opencv(calibration, 0, 8), ContainsSubstring("width"));
  CHECK_THROWS_WITH(camera_from_opengl(pose, pose, 8, 8), ContainsSubstring("glFrustum"));

  Settings folded{.width = 37, .height = 30, .camera = opencv_camera({-0.6})};
  CHECK_THROWS_WITH(validate(folded), ContainsSubstring("folds over"));
  folded.crop = {12, 6, 18, 15};
  CHECK_NOTHROW(validate(folded));
}

TEST_CASE("Cameras over a sphere are spread by area, look at its centre, and see the whole subject") {
  SphereViews views{.count = 4000, .min_elevation = 0, .center = {1, 2, 3}, .width = 30, .height = 60};
  views.pattern = GENERATE(SpherePattern::fibonacci, SpherePattern::random);
  const std::vector<Camera> cameras = sphere_cameras(views);
  REQUIRE(cameras.size() == 4000);
  Double3 mean{};
  for (const Camera& camera : cameras) {
    const Double3 back = camera.eye - views.center;
    REQUIRE((back[1] >= 0 && camera.up[1] >= 0 && dot(unit(back), camera.forward) == Approx(-1)));
    mean = mean + unit(back) * (1.0 / 4000);
  }
  CHECK(length(mean - Double3{0, 0.5, 0}) < (views.pattern == SpherePattern::random ? 0.04 : 1e-3));
  const double half_angle = std::asin(views.subject_radius / length(cameras[0].eye - views.center));
  CHECK(cameras[0].intrinsics->fx * std::tan(half_angle) == Approx(15));
}

TEST_CASE("A ring starts at +Z, random views follow their seed, and a view from a pole is valid") {
  const std::vector<Camera> ring = sphere_cameras({.count = 4, .pattern = SpherePattern::ring, .distance = 2});
  CHECK(length(ring[0].eye - Double3{0, 0, 2}) + length(ring[1].eye - Double3{2, 0, 0}) < 1e-12);
  const auto second = [](std::uint32_t count, std::uint64_t seed) {
    return sphere_cameras({.count = count, .pattern = SpherePattern::random, .seed = seed})[1].eye;
  };
  CHECK((second(2, 5) == second(9, 5) && second(2, 5) != second(2, 6)));
  CHECK_NOTHROW(validate(Settings{.camera = sphere_cameras({.min_elevation = 90})[3]}));
  CHECK_THROWS_WITH(sphere_cameras({.count = 0}), ContainsSubstring("count"));
  CHECK_THROWS_WITH(sphere_cameras({.min_elevation = 9, .max_elevation = 8}), ContainsSubstring("elevation"));
}

TEST_CASE("The bounding box touches the vertices of turned instances, and ignores unused ones") {
  std::mt19937 random(1);
  const auto point = [&] {
    std::uniform_real_distribution<double> uniform(-1, 1);
    return Double3{uniform(random), uniform(random), uniform(random)};
  };
  std::vector<Transform> places(50);
  for (Transform& place : places) place = from_columns(point(), point(), point(), point());
  Primitive shape = ball(2, true);
  Extent expected;
  for (const Transform& place : places) {
    for (const Float3& position : shape.positions) expected.grow(map_point(place, widen(position)));
  }
  shape.positions.push_back({99, 99, 99});
  shape.normals.emplace_back();
  shape.uvs = {};
  shape.tangents.clear();
  Shot shot;
  CHECK(bounding_box(shot.scene).high == Double3{});
  shot.add(shape, lambert(1), places);
  const auto [low, high] = bounding_box(shot.scene);
  CHECK((low == expected.lower && high == expected.upper));
}

DEVICE_TEST_CASE("A normalised scene fills the unit cube, and its camera sees the same picture") {
  Shot shot = general_shot();
  shot.settings.aperture = 0;
  shot.scene.lights[0].range = 6;
  shot.scene.cameras = {shot.settings.camera};
  const double before = shot.mean(device, 32);
  const Double3 old_low = bounding_box(shot.scene).low;
  const Normalization change = normalize_scene(shot.scene);
  const auto [low, high] = bounding_box(shot.scene);
  CHECK(length(low + high) + length(old_low * change.scale + change.offset - low) < 1e-12);
  CHECK(std::ranges::max(high - low) == Approx(1));
  shot.settings.camera = shot.scene.cameras[0];
  CHECK(shot.mean(device, 32) == Approx(before).epsilon(0.01));
}

}  // namespace warpath::test
