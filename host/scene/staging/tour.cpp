#include "host/scene/staging/tour.h"

#include <algorithm>
#include <numbers>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/scene/staging/clipping.h"
#include "host/scene/staging/poses.h"
#include "host/scene/staging/view.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

// About +Y, from +Z towards +X.
Transform turn_by(std::size_t step, std::size_t steps) {
  const double angle = 2 * std::numbers::pi * static_cast<double>(step) / static_cast<double>(steps);
  return from_columns({std::cos(angle), 0, -std::sin(angle)}, {0, 1, 0}, {std::sin(angle), 0, std::cos(angle)}, {});
}

// The hull becomes that of the model as it turns, so that one framing holds it in every frame.
Bounds swept(const Bounds& bounds, const Double3& pivot) {
  constexpr std::size_t levels = 64;
  constexpr std::size_t sides = 64;
  const double height = bounds.upper[1] - bounds.lower[1];
  std::array<double, levels + 1> radii{};
  for (const Double3& point : bounds.hull) {
    const double place = height > 0 ? (point[1] - bounds.lower[1]) / height * levels : 0;
    const std::size_t below = std::min(static_cast<std::size_t>(place), levels - 1);
    const double radius = std::hypot(point[0] - pivot[0], point[2] - pivot[2]);
    for (const std::size_t level : {below, below + 1}) radii[level] = std::max(radii[level], radius);
  }
  Bounds whole{bounds.lower, bounds.upper, bounds.center, bounds.radius};
  for (std::size_t level = 0; level <= levels && !bounds.hull.empty(); ++level) {
    const Double3 middle{pivot[0], bounds.lower[1] + height * static_cast<double>(level) / levels, pivot[2]};
    for (std::size_t side = 0; side < sides; ++side)
      whole.hull.push_back(middle + map_vector(turn_by(side, sides), {0, 0, radii[level]}));
  }
  return whole;
}

std::vector<TourView> turn(const Settings& first, const Double3& pivot, std::size_t frames) {
  std::vector<TourView> views(frames, {0, first});
  for (std::size_t frame = 1; frame < frames; ++frame) {
    const Transform rotation = turn_by(frame, frames);
    views[frame].number = frame;
    Camera& camera = views[frame].settings.camera;
    camera.eye = pivot + map_vector(rotation, camera.eye - pivot);
    camera.forward = map_vector(rotation, camera.forward);
    camera.up = map_vector(rotation, camera.up);
  }
  return views;
}

std::vector<TourView> view_cameras(const Staging& staging, const Tour& tour, const Scene& scene, const Bounds& bounds,
                                   const Settings& common) {
  const std::pair<const char*, bool> rivals[] = {{"`Staging::camera`", staging.camera.has_value()},
                                                 {"`Staging::eye`", staging.eye.has_value()},
                                                 {"`Staging::orbit`", staging.orbit.has_value()},
                                                 {"`Staging::zoom`", staging.zoom.has_value()},
                                                 {"`Tour::turntable`", tour.turntable.has_value()}};
  for (const auto& [option, given] : rivals) {
    if (given) throw Error(fmt::format("{} and `Tour::cameras` both place the view; leave one out", option));
  }
  if (scene.cameras.empty())
    throw Error("`Tour::cameras`: the scene has no cameras; use `Tour::turntable` for several views");
  std::vector<TourView> views;
  for (std::size_t at = 0; at < (tour.all_cameras ? scene.cameras.size() : tour.cameras.size()); ++at) {
    const std::size_t index = tour.all_cameras ? at : find_camera(scene, tour.cameras[at], "`Tour::cameras`");
    if (std::ranges::count(views, index, &TourView::number) > 0)
      throw Error(fmt::format("`Tour::cameras`: camera {} is named twice; name it once", index));
    choose_view(staging, scene, bounds, views.emplace_back(index, common).settings, index);
  }
  return views;
}

}  // namespace

std::vector<TourView> choose_views(const Staging& staging, const Tour& tour, const Scene& scene, const Bounds& bounds,
                                   const Settings& common, std::vector<std::string>& notes) {
  if (tour.poses) return view_poses(staging, tour, scene, bounds, common);
  if (tour.all_cameras || !tour.cameras.empty()) return view_cameras(staging, tour, scene, bounds, common);
  const std::uint32_t frames = tour.turntable.value_or(1);
  if (frames < 1 || frames > Tour::max_frames)
    throw Error(fmt::format("`Tour::turntable` {}: give from 1 to {} frames", frames, Tour::max_frames));
  const Double3 pivot = staging.target.value_or(bounds.center);
  Settings first = common;
  const std::optional<std::string> note = tour.turntable ? choose_view(staging, scene, swept(bounds, pivot), first)
                                                         : choose_view(staging, scene, bounds, first);
  if (tour.turntable && !staging.keep_view) remove_planes(first.camera);
  if (note) notes.push_back(*note);
  return turn(first, pivot, frames);
}

}  // namespace warpath
