#include "host/dataset/views.h"

#include <numbers>

#include "host/dataset/random.h"
#include "host/dataset/world_axes.h"
#include "host/scene/animation/frames.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath::dataset {
namespace {

constexpr double turn = 2 * std::numbers::pi;
constexpr std::array<std::uint32_t, 2> default_size{512, 512};

// In radians; the azimuth runs from +Z towards +X.
struct Direction {
  double azimuth, elevation;
};

double radical_inverse(std::uint32_t index) {
  double value = 0;
  for (double weight = 0.5; index > 0; index /= 2, weight /= 2) value += weight * (index % 2);
  return value;
}

class DirectionSampler {
 public:
  DirectionSampler(const DatasetViews& views, std::uint64_t seed)
      : views_(views), random_(seed, Draw::direction), offset_{random_.uniform(), random_.uniform()} {}

  Direction next(std::uint32_t index) {
    const double height = (index + offset_[0]) / views_.count;
    const double around = radical_inverse(index) + offset_[1];
    switch (views_.pattern) {
      case ViewPattern::hammersley:
        return in_band(around, height);
      case ViewPattern::hammersley_upper:
        return in_band(around, height < 0.25 ? 2 * height : (2 * height + 1) / 3);
      case ViewPattern::ring:
        return {turn * index / views_.count, std::midpoint(views_.elevation[0], views_.elevation[1]) * degree};
      case ViewPattern::random_cube: {
        const Double3 point = unit({random_.uniform({-1, 1}), random_.uniform({-1, 1}), random_.uniform({-1, 1})});
        return in_band(std::atan2(point[0], point[2]) / turn, (point[1] + 1) / 2);
      }
      default:
        const std::array square{random_.uniform(), random_.uniform()};
        return in_band(square[0], square[1]);
    }
  }

 private:
  // Maps the unit square to the band between the elevations, from the bottom up. It keeps areas in proportion.
  Direction in_band(double around, double height) const {
    const auto [low, high] = views_.elevation;
    return {turn * around, std::asin(std::lerp(std::sin(low * degree), std::sin(high * degree), height))};
  }

  const DatasetViews& views_;
  Random random_;
  std::array<double, 2> offset_;
};

Double4x4 pose_at(const Direction& direction, double radius) {
  const auto [azimuth, elevation] = direction;
  const Double3 right{std::cos(azimuth), 0, -std::sin(azimuth)};
  const Double3 back{std::sin(azimuth) * std::cos(elevation), std::sin(elevation),
                     std::cos(azimuth) * std::cos(elevation)};
  const auto rows = from_columns(right, cross(back, right), back, back * radius).rows;
  return {rows[0], rows[1], rows[2], {0, 0, 0, 1}};
}

Double4x4 turned(Double4x4 pose, Double3 (*change_axes)(const Double3&)) {
  for (std::size_t i = 0; i < 4; ++i) {
    const Double3 moved = change_axes({pose[0][i], pose[1][i], pose[2][i]});
    for (std::size_t row = 0; row < 3; ++row) pose[row][i] = moved[row];
  }
  return pose;
}

// The bounding sphere of the unit cube fills the frame's narrow side, less a pixel.
double radius_to_see_all(const Intrinsics& intrinsics) {
  const double half_side = std::min(intrinsics.cx, intrinsics.cy);
  return std::numbers::sqrt3 / 2 / std::sin(std::atan(std::max(half_side - 1, half_side / 2) / intrinsics.fy));
}

void require_interval(std::string_view setting, const Interval& interval, double least, double most) {
  require_within(setting, interval[0], least, most);
  require_within(setting, interval[1], least, most);
  require(interval[0] <= interval[1],
          fmt::format("{} {}:{}: give the lower value first", setting, interval[0], interval[1]));
}

}  // namespace

ViewSampler::ViewSampler(const DatasetRequest& request) : request_(request) {
  const DatasetViews& wanted = request.views;
  if (const auto& size = request.staging.size) validate(Settings{.width = (*size)[0], .height = (*size)[1]});
  if (wanted.poses) {
    for (const Camera& camera : load_poses(*wanted.poses, request.staging.size)) {
      const Intrinsics& own = *camera.intrinsics;
      const auto [width, height] = request.staging.size.value_or(std::array{own.width, own.height});
      const Double4x4 pose = camera_to_world(camera, CameraAxes::opengl);
      given_.push_back(
          view_of(intrinsics_of(camera, width, height), request.z_up_world ? turned(pose, to_y_up) : pose));
    }
    require_within("the number of `DatasetViews::poses`", given_.size(), 1, DatasetViews::max_count);
  } else {
    require_within("`DatasetViews::count`", wanted.count, 1, DatasetViews::max_count);
    require_interval("`DatasetViews::elevation`", wanted.elevation, -90, 90);
    require_interval("`DatasetViews::fov`", wanted.fov, 0.01, 179);
    if (wanted.radius) require_interval("`DatasetViews::radius`", *wanted.radius, 0.001, 1e6);
  }
  for (const View& view : views(0)) validate(view.settings);
  require(!request.frames || request.settings.time == 0,
          "`Settings::time` cannot be combined with `Tour::frames`; leave one out");
  if (request.frames) views(0, std::nullopt);
}

// The camera is made from the pose that is written, so that the file gives the same bits again.
View ViewSampler::view_of(const Intrinsics& intrinsics, const Double4x4& pose) const {
  View view{request_.settings, intrinsics, request_.z_up_world ? turned(pose, to_z_up) : pose};
  view.settings.width = intrinsics.width;
  view.settings.height = intrinsics.height;
  view.settings.camera = camera_from_camera_to_world(intrinsics, pose, CameraAxes::opengl);
  if (const std::optional<Crop>& crop = view.settings.crop) {
    view.intrinsics.width = crop->width;
    view.intrinsics.height = crop->height;
    view.intrinsics.cx -= crop->left;
    view.intrinsics.cy -= crop->top;
  }
  return view;
}

std::vector<View> ViewSampler::views(std::uint64_t seed) const {
  const DatasetViews& wanted = request_.views;
  const auto [width, height] = request_.staging.size.value_or(default_size);
  DirectionSampler directions(wanted, seed);
  Random radii(seed, Draw::radius);
  Random fovs(seed, Draw::fov);
  std::vector<View> views = given_;
  for (std::uint32_t index = 0; !wanted.poses && index < wanted.count; ++index) {
    const Intrinsics intrinsics = intrinsics_of({.fov = fovs.uniform(wanted.fov)}, width, height);
    const double radius = wanted.radius ? radii.uniform(*wanted.radius) : radius_to_see_all(intrinsics);
    views.push_back(view_of(intrinsics, pose_at(directions.next(index), radius)));
  }
  for (View& view : views) view.settings.seed = seed++;
  return views;
}

std::vector<View> ViewSampler::views(std::uint64_t seed, const std::optional<Animation>& animation) const {
  std::vector<View> each = views(seed);
  if (!request_.frames) return each;
  const double fps = request_.settings.fps;
  const std::vector<std::uint32_t> frames = list_frames(*request_.frames, animation, fps);
  require(frames.size() * each.size() <= DatasetViews::max_count,
          fmt::format("{} frames of {} views are more than {}; give fewer `Tour::frames` or `DatasetViews::count`",
                      frames.size(), each.size(), DatasetViews::max_count));
  std::vector<View> all;
  for (const std::uint32_t frame : frames) {
    for (std::uint32_t number = 0; number < each.size(); ++number) {
      View& view = all.emplace_back(each[number]);
      view.settings.time = frame / fps;
      view.number = number;
      view.frame = frame;
    }
  }
  return all;
}

}  // namespace warpath::dataset
