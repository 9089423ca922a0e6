// Cameras spread over a sphere.
#include <numbers>
#include <random>

#include "host/scene/cameras/calibration.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath {
namespace {

// In radians.
struct Direction {
  double azimuth, elevation;
};

// Unlike the standard distributions, this gives the same numbers with every library.
double unit_double(std::mt19937_64& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

Direction direction_of(const SphereViews& views, std::uint32_t index, std::mt19937_64& random) {
  constexpr double turn = 2 * std::numbers::pi;
  if (views.pattern == SpherePattern::ring)
    return {turn * index / views.count, 0.5 * (views.min_elevation + views.max_elevation) * degree};
  const bool is_random = views.pattern == SpherePattern::random;
  const double around = is_random ? unit_double(random) : std::fmod(index * (2 - std::numbers::phi), 1.0);
  const double down = is_random ? unit_double(random) : (index + 0.5) / views.count;
  return {turn * around,
          std::asin(std::lerp(std::sin(views.max_elevation * degree), std::sin(views.min_elevation * degree), down))};
}

}  // namespace

std::vector<Camera> sphere_cameras(const SphereViews& views) {
  require_within("the count of views", views.count, 1, SphereViews::max_count);
  require_within("the lowest elevation", views.min_elevation, -90, 90);
  require_within("the highest elevation", views.max_elevation, views.min_elevation, 90);
  require_positive("the distance", views.distance);
  require_positive("the subject's radius", views.subject_radius);
  require(is_finite(views.center), "the sphere's centre is not finite");
  require(views.fov > 0 && views.fov < 180,
          fmt::format("the field of view {}: give an angle between 0 and 180 degrees", views.fov));
  const Intrinsics intrinsics = intrinsics_of({.fov = views.fov}, views.width, views.height);
  validate(intrinsics);
  const double half_angle = std::atan(std::min(intrinsics.cx, intrinsics.cy) / intrinsics.fy);
  const double distance = views.distance.value_or(views.subject_radius / std::sin(half_angle));

  std::mt19937_64 random(views.seed);
  std::vector<Camera> cameras;
  cameras.reserve(views.count);
  for (std::uint32_t index = 0; index < views.count; ++index) {
    const auto [azimuth, elevation] = direction_of(views, index, random);
    const Double3 level{std::sin(azimuth), 0, std::cos(azimuth)};
    const Double3 back = level * std::cos(elevation) + Double3{0, std::sin(elevation), 0};
    cameras.push_back({.eye = views.center + back * distance,
                       .forward = back * -1,
                       .up = Double3{0, std::cos(elevation), 0} - level * std::sin(elevation),
                       .fov = views.fov,
                       .aspect = static_cast<double>(views.width) / views.height,
                       .intrinsics = intrinsics});
  }
  return cameras;
}

}  // namespace warpath
