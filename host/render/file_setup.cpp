#include "host/render/file_setup.h"

#include <warpath/placement.h>

#include "host/import/description/sky.h"
#include "host/scene/staging/sky.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

void adopt_sky(Lighting own, Staging& staging, StagedScene& staged) {
  if (sky_is_given(staging, staged.lighting)) return;
  if (own.sky_map && staging.z_up) {
    const import::SkyLayer turned{.kind = import::SkyLayer::Kind::lat_long, .to_world = z_up_to_y_up()};
    own = import::sum_sky({&turned, 1}, {&*own.sky_map, 1});
  }
  staged.lighting.sky_map = std::move(own.sky_map);
  if (!staged.lighting.sky_map) staging.sky_radiance = own.sky_radiance;
}

}  // namespace

Staging adopt_setup(RenderSetup setup, const SceneRequest& request, StagedScene& staged) {
  Staging staging = request.staging;
  Settings& settings = staged.settings;
  Settings& own = setup.settings;
  if (staging.normalize && own.aperture > 0) {
    const auto [low, high] = bounding_box(staged.scene);
    for (double* size : {&own.aperture, &own.focus_distance}) *size /= std::ranges::max(high - low);
  }
  const auto adopt = [&](FileSetting setting, auto member) {
    if (!request.pinned.contains(setting) && settings.*member == Settings{}.*member) settings.*member = own.*member;
  };
  adopt(FileSetting::filter, &Settings::filter);
  adopt(FileSetting::max_bounces, &Settings::max_bounces);
  adopt(FileSetting::single_scatter, &Settings::single_scatter);
  adopt(FileSetting::transparent, &Settings::transparent);
  if (!settings.clamp) settings.clamp = own.clamp;

  if (!staging.keep_view && !request.tour.poses) {
    if (!staging.size) {
      staging.size = {own.width, own.height};
      if (!settings.crop) settings.crop = own.crop;
    }
    adopt(FileSetting::aperture, &Settings::aperture);
    const bool is_moved = staging.eye || staging.target || staging.orbit || staging.zoom;
    if (own.aperture > 0 && settings.aperture > 0 && !is_moved && !staging.focus_distance) {
      staging.focus_distance = own.focus_distance;
    }
  }
  if (setup.has_lights) adopt_sky(std::move(setup.lighting), staging, staged);
  staged.file_samples = setup.samples;
  return staging;
}

std::optional<std::uint64_t> samples_for(const RenderRequest& request, const StagedScene& staged) {
  const bool is_open = request.plan.samples == Plan{}.samples && !request.scene.pinned.contains(FileSetting::samples);
  return is_open && staged.file_samples ? staged.file_samples : request.plan.samples;
}

}  // namespace warpath
