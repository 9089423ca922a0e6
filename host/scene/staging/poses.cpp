#include "host/scene/staging/poses.h"

#include <fmt/format.h>

#include <warpath/cameras.h>
#include <warpath/error.h>

#include "host/scene/transform.h"

namespace warpath {
namespace {

void refuse_conflicts(const Staging& staging, const Tour& tour) {
  const std::pair<const char*, bool> rivals[] = {
      {"`Staging::camera`", staging.camera.has_value()},
      {"`Staging::eye`", staging.eye.has_value()},
      {"`Staging::target`", staging.target.has_value()},
      {"`Staging::up`", staging.up.has_value()},
      {"`Staging::fov`", staging.fov.has_value()},
      {"`Staging::orthographic_height`", staging.orthographic_height.has_value()},
      {"`Staging::orbit`", staging.orbit.has_value()},
      {"`Staging::zoom`", staging.zoom.has_value()},
      {"`Tour::cameras`", tour.all_cameras || !tour.cameras.empty()},
      {"`Tour::turntable`", tour.turntable.has_value()}};
  for (const auto& [option, given] : rivals) {
    if (given) throw Error(fmt::format("{} and `Tour::poses` both set the view; leave one out", option));
  }
}

}  // namespace

std::vector<TourView> view_poses(const Staging& staging, const Tour& tour, const Scene& scene, const Bounds& bounds,
                                 const Settings& common) {
  refuse_conflicts(staging, tour);
  const std::vector<Camera> cameras = load_poses(*tour.poses, staging.size);
  if (cameras.size() > Tour::max_frames) {
    throw Error(fmt::format("{}: it has {} poses, and the limit is {}; split it", tour.poses->string(), cameras.size(),
                            Tour::max_frames));
  }
  std::vector<TourView> views;
  views.reserve(cameras.size());
  for (const Camera& camera : cameras) {
    const std::size_t number = views.size();
    Settings& settings = views.emplace_back(number, common).settings;
    settings.camera = camera;
    settings.seed += number;
    const auto [width, height] = staging.size.value_or(std::array{camera.intrinsics->width, camera.intrinsics->height});
    settings.width = width;
    settings.height = height;
    if (staging.focus_distance) {
      settings.focus_distance = *staging.focus_distance;
    } else if (settings.aperture > 0) {
      settings.focus_distance =
          distance_to_scene(scene, camera.eye, camera.forward).value_or(length(bounds.center - camera.eye));
    }
    try {
      validate(settings);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: view {}: {}", tour.poses->string(), number, error.what()));
    }
  }
  return views;
}

}  // namespace warpath
