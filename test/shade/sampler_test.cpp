// The random numbers of a path, and the camera's use of them.
#include <bit>
#include <numbers>
#include <set>

#include <catch2/catch_test_macros.hpp>

#include "host/compile/filter_table.h"
#include "megakernel/shade/camera.h"
#include "test/shade/fixtures.h"
#include "test/support/statistics.h"

namespace warpath::test {
namespace {

// Whether every way to cut the square into as many equal binary boxes as there are points puts one in each.
bool is_net(const std::vector<Vec2>& points) {
  for (std::size_t columns = 1; columns <= points.size(); columns *= 2) {
    const std::size_t rows = points.size() / columns;
    std::set<std::pair<int, int>> boxes;
    for (const Vec2 point : points)
      boxes.emplace(point.x * static_cast<float>(columns), point.y * static_cast<float>(rows));
    if (boxes.size() != points.size()) return false;
  }
  return true;
}

// `pair` takes a counter.
template <typename Pair>
Fit fit_uniform(const Pair& pair) {
  std::uint32_t counter = 0;
  const auto draw = [&] {
    const Vec2 point = pair(counter++);
    return UnitPoint{point.x, point.y};
  };
  return fit_points(draw, [](UnitPoint) { return 1.0; });
}

Sampler sampler_at(std::uint32_t pixel, std::uint32_t sample, std::uint64_t seed = 0) {
  return {SeedKey::of(seed), pixel, sample};
}

// Looks along +Z at a film of 4 by 4 pixels, each of size 1.
CameraRecord plain_camera() {
  return {.right = {1, 0, 0}, .down = {0, 1, 0}, .forward = zenith, .center = {2, 2}, .pixel_size = {1, 1}};
}

// `weight` takes the distance from the pixel's centre. It need not be normalised.
Fit fit_filter(PixelFilter filter, double radius, const std::function<double(double)>& weight) {
  const std::vector<float> table = filter_table(filter);
  CameraRecord camera = plain_camera();
  camera.orthographic = true;
  camera.filter = table.empty() ? nullptr : table.data();
  Moments mean_weight;
  for (int i = 0; i < 1000; ++i) mean_weight.add(weight((i + 0.5) / 1000 * radius));
  Random random;
  const auto draw = [&] {
    const Vec3 origin = camera_ray<ExactMath>(camera, 3, 0, random.sampler()).origin;
    return UnitPoint{0.5 + (origin.x - 1.5) / (2 * radius), 0.5 + (origin.y + 1.5) / (2 * radius)};
  };
  const auto along = [&](double place) { return weight(std::abs(2 * place - 1) * radius) / mean_weight.mean(); };
  return fit_points(draw, [&](UnitPoint point) { return along(point[0]) * along(point[1]); });
}

}  // namespace

TEST_CASE("the even and the odd samples are each stratified, in every aligned run of a power of two") {
  for (const std::uint32_t pixel : {0U, 1U, 0x7FFFFFFFU}) {
    for (const std::uint32_t dimension : {0U, 5U, 7000U}) {
      for (const std::uint32_t first : {0U, 1U, 3U << 10, 0xFFFFFC01U}) {
        std::vector<Vec2> points;
        std::set<int> intervals;
        for (std::uint32_t i = 0; i < 512; ++i) {
          const Sampler sampler = sampler_at(pixel, first + 2 * i);
          points.push_back(sampler.two(dimension));
          intervals.insert(static_cast<int>(sampler.one(dimension) * 512));
          if (std::has_single_bit(points.size())) REQUIRE(is_net(points));
        }
        CHECK(intervals.size() == 512);
      }
    }
  }
}

TEST_CASE("independent points, and points on a diagonal, are not taken for stratified") {
  Random random;
  std::vector<Vec2> points(16);
  for (Vec2& point : points) point = random.two();
  CHECK_FALSE(is_net(points));
  CHECK_FALSE(is_net({{0.1F, 0.1F}, {0.3F, 0.3F}, {0.6F, 0.6F}, {0.9F, 0.9F}}));
}

TEST_CASE("a sample is uniform over pixels and over seeds, down to its low digits") {
  CHECK(fit_uniform([](std::uint32_t i) { return sampler_at(i, 0).two(0); }));
  CHECK(fit_uniform([](std::uint32_t i) { return sampler_at(7, 37, i).two(3); }));
  CHECK(fit_uniform([](std::uint32_t i) {
    const Vec2 point = sampler_at(i, 2).two(1);
    return Vec2{std::fmod(point.x * 4096, 1.0F), std::fmod(point.y * 4096, 1.0F)};
  }));
}

TEST_CASE("dimensions, pixels, seeds and the two halves are independent") {
  const auto one = [](std::uint32_t pixel, std::uint32_t sample, std::uint32_t dimension, std::uint64_t seed = 0) {
    return sampler_at(pixel, sample, seed).one(dimension);
  };
  CHECK(fit_uniform([&](std::uint32_t i) { return Vec2{one(i, 0, 2), one(i, 0, 3)}; }));
  CHECK(fit_uniform([&](std::uint32_t i) { return Vec2{one(i, 5, 4), sampler_at(i, 5).two(5).y}; }));
  CHECK(fit_uniform([&](std::uint32_t i) { return Vec2{one(2 * i, 0, 0), one(2 * i + 1, 0, 0)}; }));
  CHECK(fit_uniform([&](std::uint32_t i) { return Vec2{one(i, 0, 0), one(i, 1, 0)}; }));
  CHECK(fit_uniform([&](std::uint32_t i) { return Vec2{one(i, 0, 0), one(i, 0, 0, 1)}; }));
  CHECK(fit_uniform([&](std::uint32_t i) { return Vec2{one(i, 0, 0), one(i, 0, 0, 1ULL << 32)}; }));
  CHECK(fit_uniform([&](std::uint32_t i) { return Vec2{one(i, 3, 5), unit_float(sampler_at(i, 3).white(6))}; }));
  CHECK(fit_uniform([&](std::uint32_t i) {
    return Vec2{unit_float(sampler_at(9, 4 * i).white(6)), unit_float(sampler_at(9, 4 * i + 2).white(6))};
  }));
}

TEST_CASE("a pixel converges faster than with independent numbers, and its halves measure its error") {
  constexpr std::uint32_t samples = 256;
  Moments error;
  Moments squared_error;
  Moments misjudgement;
  for (std::uint32_t pixel = 0; pixel < 4000; ++pixel) {
    double halves[2] = {};
    for (std::uint32_t i = 0; i < samples; ++i) {
      const Sampler sampler = sampler_at(pixel, i);
      halves[i % 2] += 8.0 * sampler.two(0).x * sampler.two(0).y * sampler.one(1) / (0.5 * samples);
    }
    const double off = 0.5 * (halves[0] + halves[1]) - 1;
    error.add(off);
    squared_error.add(off * off);
    misjudgement.add(std::pow(halves[0] - halves[1], 2) / 4 - off * off);
  }
  CHECK(error.agrees_with(0));
  CHECK(misjudgement.agrees_with(0));
  // The integrand's variance is 37/27. Only the part that joins its two dimensions escapes stratification.
  CHECK(squared_error.mean() * samples < 0.4 * 37 / 27);
}

TEST_CASE("pixel filters draw in proportion to their weight") {
  CHECK(fit_filter(PixelFilter::box, 0.5, [](double) { return 1; }));
  CHECK(fit_filter(PixelFilter::tent, 1, [](double x) { return 1 - std::abs(x); }));
  CHECK(fit_filter(PixelFilter::gaussian, 2, [](double x) { return std::exp(-x * x / (2 * 0.25)); }));
  CHECK(fit_filter(PixelFilter::blackman_harris, 1.5, [](double x) {
    const double angle = 2 * std::numbers::pi * (0.5 + x / 3);
    return 0.35875 - 0.48829 * std::cos(angle) + 0.14128 * std::cos(2 * angle) - 0.01168 * std::cos(3 * angle);
  }));
}

TEST_CASE("a thin lens is an even disc whose rays meet the pinhole's in the plane of focus") {
  for (const bool orthographic : {false, true}) {
    CameraRecord pinhole = plain_camera();
    pinhole.orthographic = orthographic;
    CameraRecord lens = pinhole;
    lens.aperture = 0.25F;
    lens.focus_distance = 3;
    const auto in_focus = [](const Ray& ray) { return madd(ray.direction, 3 / ray.direction.z, ray.origin); };
    Random random;
    int blurred = 0;
    const auto draw = [&] {
      const Sampler sampler = random.sampler();
      const Ray delta = camera_ray<ExactMath>(pinhole, 3, 1, sampler);
      const Ray ray = camera_ray<ExactMath>(lens, 3, 1, sampler);
      blurred += !close(in_focus(ray), in_focus(delta), 1e-5F) || !close(length(ray.direction), 1, 1e-6F);
      return UnitPoint{0.5 + ray.origin.x - delta.origin.x, 0.5 + ray.origin.y - delta.origin.y};
    };
    CHECK(fit_points(draw, [](UnitPoint at) { return std::hypot(at[0] - 0.5, at[1] - 0.5) < 0.25 ? 16 / pi : 0; }));
    CHECK(blurred == 0);
  }
}

}  // namespace warpath::test
