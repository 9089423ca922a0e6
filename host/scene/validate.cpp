#include "host/scene/validate.h"

#include "host/scene/animation/check_animation.h"
#include "host/scene/cameras/calibration.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath {
namespace {

constexpr double max_radiance = 1e30;
constexpr double farthest = 1e15;

void validate_camera(const Camera& camera) {
  for (const double coordinate : camera.eye) require_within("`Staging::eye`", coordinate, -farthest, farthest);
  require(length(unit(camera.forward)) > 0,
          "`Staging::target`: the camera looks in no direction; give a point away from `Staging::eye`");
  require(length(cross(unit(camera.forward), unit(camera.up))) > 1e-6,
          "`Staging::up`: it is zero or lies along the view; give another direction");
  require_within("`Staging::orthographic_height`", camera.orthographic_height, 0, farthest);
  if (camera.intrinsics) {
    validate(*camera.intrinsics);
    require(camera.orthographic_height == 0 || !is_distorted(camera), "an orthographic camera has no distortion");
  } else if (camera.orthographic_height == 0 && !(camera.fov > 0 && camera.fov < 180)) {
    throw Error(fmt::format("`Staging::fov` {}: give an angle between 0 and 180 degrees", camera.fov));
  }
}

void validate_motion(const Settings& settings) {
  require_time(settings.time);
  require_within("`Settings::shutter`", settings.shutter, 0, max_time);
  require_within("`Settings::fps`", settings.fps, 1e-3, 1e6);
  require_within("the number of `Settings::shutter_cameras`", settings.shutter_cameras.size(), 0,
                 Settings::max_shutter_cameras);
  for (const Camera& camera : settings.shutter_cameras) {
    validate_camera(camera);
    require((camera.orthographic_height > 0) == (settings.camera.orthographic_height > 0),
            "`Settings::shutter_cameras`: a camera cannot change between perspective and orthographic");
  }
  if (settings.next_camera) validate_camera(*settings.next_camera);
  if (settings.previous_camera) validate_camera(*settings.previous_camera);
}

}  // namespace

void validate(const Lighting& lighting) {
  for (const float channel : lighting.sky_radiance)
    require_within("`Lighting::sky_map/sky_radiance`", channel, 0, max_radiance);
  require_within("`Lighting::sky_scale`", lighting.sky_scale, 0, max_radiance);
  require_within("`Lighting::sky_rotation`", lighting.sky_rotation, -1e6, 1e6);
  require_within("`Lighting::light_scale`", lighting.light_scale, 0, max_radiance);
}

void validate(const DeviceChoice& device) {
  require_within("`DeviceChoice::threads`", device.threads.value_or(1), 1, max_threads);
}

void validate(const Settings& settings) {
  const auto fits = [](std::uint32_t side) { return side >= 1 && side <= Settings::max_side; };
  if (!fits(settings.width) || !fits(settings.height) ||
      std::uint64_t{settings.width} * settings.height > Settings::max_pixels) {
    throw Error(fmt::format("`Settings::width/height` {}x{}: give sides from 1 to {}, and at most {} pixels",
                            settings.width, settings.height, Settings::max_side, Settings::max_pixels));
  }
  if (const auto& crop = settings.crop) {
    require(crop->width > 0 && crop->height > 0 && std::uint64_t{crop->left} + crop->width <= settings.width &&
                std::uint64_t{crop->top} + crop->height <= settings.height,
            fmt::format("`Settings::crop` {},{},{},{}: give a window of at least one pixel within the {}x{} frame",
                        crop->left, crop->top, crop->width, crop->height, settings.width, settings.height));
  }
  validate_camera(settings.camera);
  if (is_distorted(settings.camera)) {
    require_rays(intrinsics_of(settings.camera, settings.width, settings.height),
                 settings.crop.value_or(Crop{0, 0, settings.width, settings.height}));
  }
  require_within("`Settings::aperture`", settings.aperture, 0, farthest);
  require_within("`Settings::focus_distance`", settings.focus_distance, 1 / farthest, farthest);
  require_within("`Settings::max_bounces`", settings.max_bounces, 0, Settings::most_bounces);
  require_within("`Settings::shading_version`", settings.shading_version, 1, 2);
  require_positive("`Settings::clamp`", settings.clamp);
  require(settings.transparent || !settings.shadow_catcher, "`Settings::shadow_catcher` needs `Settings::transparent`");
  require(settings.transparent || !settings.transparent_glass,
          "`Settings::transparent_glass` needs `Settings::transparent`");
  validate_motion(settings);
}

}  // namespace warpath
