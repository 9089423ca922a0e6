#include "host/scene/staging/view.h"

#include <charconv>
#include <numbers>

#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/scene/staging/clipping.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

constexpr std::uint32_t long_side = 1280;
constexpr double automatic_fov = 30;
constexpr double filled_share = 0.88;  // of the frame, by a framed model

void refuse_conflicts(const Staging& staging) {
  const char* automatic = staging.orbit ? "`Staging::orbit`" : staging.zoom ? "`Staging::zoom`" : nullptr;
  if (automatic != nullptr && (staging.eye || staging.camera)) {
    throw Error(fmt::format("{} moves the automatic view, which {} replaces; leave one out", automatic,
                            staging.eye ? "`Staging::eye`" : "`Staging::camera`"));
  }
  if (staging.fov && staging.orthographic_height)
    throw Error("`Staging::fov`: an `Staging::orthographic_height` view has no angle; leave one out");
  if (!(staging.zoom.value_or(1) >= 1e-6 && staging.zoom.value_or(1) <= 1e6))
    throw Error("`Staging::zoom`: give a value from 1e-6 to 1e6");
  if (!(staging.orthographic_height.value_or(1) > 0))
    throw Error("`Staging::orthographic_height`: give a height above 0");
  if (staging.orbit && !is_finite(*staging.orbit)) throw Error("`Staging::orbit`: give two finite angles");
}

std::array<std::uint32_t, 2> size_for(double aspect) {
  if (!(aspect > 0)) aspect = 16.0 / 9;
  const auto shorter = [](double ratio) {
    return static_cast<std::uint32_t>(std::max(std::round(long_side * ratio), 1.0));
  };
  return aspect >= 1 ? std::array{long_side, shorter(1 / aspect)} : std::array{shorter(aspect), long_side};
}

// A three-quarter view from the front, or from the broad side of a model that is nearly flat.
std::array<double, 2> default_orbit(const Bounds& bounds) {
  const Double3 size = bounds.upper - bounds.lower;
  if (size[1] < 0.1 * std::min(size[0], size[2])) return {15, 55};
  if (size[0] < 0.1 * std::min(size[1], size[2])) return {75, 10};
  if (size[2] < 0.35 * std::min(size[0], size[1])) return {10, 8};
  return {25, 18};
}

// Few digits, so that the note which quotes them gives the same bits.
Double3 rounded(Double3 point, double size) {
  const int decimals = std::max(0, 4 - static_cast<int>(std::floor(std::log10(size))));
  for (double& value : point) {
    const std::string text = fmt::format("{:.{}f}", value, decimals);
    std::from_chars(text.data(), text.data() + text.size(), value);
    value += 0.0;  // turns -0 into 0
  }
  return point;
}

// Sets the eye, and `up` for a view straight down, and returns the target.
Double3 frame(const Staging& staging, const Bounds& bounds, double aspect, Camera& camera) {
  const auto [azimuth, elevation] = staging.orbit.value_or(default_orbit(bounds));
  const Double3 level{std::sin(azimuth * degree), 0, std::cos(azimuth * degree)};
  const Double3 back = level * std::cos(elevation * degree) + Double3{0, std::sin(elevation * degree), 0};
  if (!staging.up && std::abs(back[1]) > 0.9999) camera.up = rounded(level * -back[1], 1);
  const Double3 right = unit(cross(camera.up, back));
  const Double3 up = cross(back, right);

  // Each side of the frustum is pushed in until it touches the model.
  const double slope = std::tan(0.5 * camera.fov * degree) * filled_share;
  const std::array<Double3, 4> sides{right * (1 / (slope * aspect)), right * (-1 / (slope * aspect)), up * (1 / slope),
                                     up * (-1 / slope)};
  Double3 target = staging.target.value_or(bounds.center);
  std::array<double, 4> reach{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (const Double3& point : bounds.hull) {
    for (std::size_t side = 0; side < 4; ++side)
      reach[side] = std::max(reach[side], dot(point - target, back + sides[side]));
  }
  if (bounds.hull.empty()) reach.fill(bounds.radius);
  double distance = std::ranges::max(reach);
  if (!staging.target) {
    distance = 0.5 * std::max(reach[0] + reach[1], reach[2] + reach[3]);
    target =
        target + right * (0.5 * (reach[0] - reach[1]) * slope * aspect) + up * (0.5 * (reach[2] - reach[3]) * slope);
    target = rounded(target, bounds.radius);
  }
  distance = std::max(distance, 1e-3 * bounds.radius);

  // Magnifying narrows the view, since an eye that came nearer would end up inside the model.
  const double zoom = staging.zoom.value_or(1);
  if (camera.orthographic_height > 0) {
    camera.orthographic_height /= zoom;
    // The film's lower edge must clear the model and its floor.
    distance = 2 * bounds.radius + 0.5 * camera.orthographic_height / std::max(std::abs(back[1]), 0.05);
  } else if (zoom > 1) {
    camera.fov = 2 * std::atan(slope / filled_share / zoom) / degree;
  } else {
    distance /= zoom;
  }
  camera.eye = rounded(target + back * distance, distance);
  return target;
}

std::string describe_framing(const Camera& camera, const Double3& target) {
  const std::string up = camera.up == Camera{}.up ? "" : fmt::format(" `Staging::up` {}", fmt::join(camera.up, ","));
  const std::string lens = camera.orthographic_height > 0
                               ? fmt::format("`Staging::orthographic_height` {}", camera.orthographic_height)
                               : fmt::format("`Staging::fov` {}", camera.fov);
  return fmt::format("the view was chosen to frame the model: `Staging::eye` {} `Staging::target` {}{} {}",
                     fmt::join(camera.eye, ","), fmt::join(target, ","), up, lens);
}

}  // namespace

std::size_t find_camera(const Scene& scene, const std::string& wanted, std::string_view option) {
  const auto named = std::ranges::find(scene.cameras, wanted, &Camera::name);
  if (named != scene.cameras.end() && !wanted.empty()) return named - scene.cameras.begin();
  std::vector<std::string> known;
  for (std::size_t i = 0; i < scene.cameras.size(); ++i) {
    if (wanted == std::to_string(i)) return i;
    known.push_back(scene.cameras[i].name.empty() ? std::to_string(i)
                                                  : fmt::format("{} ({})", i, scene.cameras[i].name));
  }
  throw Error(known.empty() ? fmt::format("{} {}: the scene has no cameras; leave it out", option, wanted)
                            : fmt::format("{} {}: there is no such camera; choose from {}", option, wanted,
                                          fmt::join(known, ", ")));
}

std::optional<std::string> choose_view(const Staging& staging, const Scene& scene, const Bounds& bounds,
                                       Settings& settings, std::optional<std::size_t> index) {
  refuse_conflicts(staging);
  if (staging.camera) index = find_camera(scene, *staging.camera, "`Staging::camera`");
  const bool by_hand = staging.eye && staging.target;
  const bool is_placed = by_hand || staging.orbit || staging.zoom;
  const bool kept = staging.keep_view && !index && !is_placed;
  const bool has_camera = index || kept || (!scene.cameras.empty() && !is_placed);
  Camera& camera = settings.camera;
  if (!kept) camera = has_camera ? scene.cameras[index.value_or(0)] : Camera{};
  if (!kept && (staging.eye || staging.target)) remove_planes(camera);
  const auto [width, height] =
      staging.size.value_or(staging.keep_view ? std::array{settings.width, settings.height} : size_for(camera.aspect));
  settings.width = width;
  settings.height = height;

  const bool automatic = !has_camera && !staging.eye;
  if (automatic) camera.fov = automatic_fov;
  if (staging.fov || staging.orthographic_height) camera.intrinsics.reset();
  if (staging.fov) camera.orthographic_height = 0;
  camera.fov = staging.fov.value_or(camera.fov);
  camera.orthographic_height = staging.orthographic_height.value_or(camera.orthographic_height);
  camera.eye = staging.eye.value_or(camera.eye);
  camera.up = staging.up.value_or(staging.target ? Camera{}.up : camera.up);

  std::optional<Double3> target = staging.target;
  if (automatic) {
    validate(Settings{.width = width, .height = height, .camera = {.fov = camera.fov}});
    target = frame(staging, bounds, static_cast<double>(width) / height, camera);
  }
  if (!target && !has_camera) target = bounds.center;
  if (target) camera.forward = *target - camera.eye;
  if (!staging.up && length(cross(unit(camera.forward), camera.up)) <= 1e-6) camera.up = {0, 0, -1};

  if (staging.focus_distance || kept || settings.aperture == 0) {
    settings.focus_distance = staging.focus_distance.value_or(kept ? settings.focus_distance : 1);
  } else if (target) {
    settings.focus_distance = length(camera.forward);
  } else {
    settings.focus_distance =
        distance_to_scene(scene, camera.eye, unit(camera.forward)).value_or(length(bounds.center - camera.eye));
  }
  validate(settings);
  return automatic ? std::optional(describe_framing(camera, *target)) : std::nullopt;
}

}  // namespace warpath
