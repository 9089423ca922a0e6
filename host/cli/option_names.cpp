#include "host/cli/option_names.h"

#include <warpath/choices.h>
#include <warpath/error.h>

namespace warpath::cli {
namespace {

SettingNames with_tuning_options(SettingNames names) {
  for (const Axis axis : all_axes()) names[setting_of(axis)] = "--" + name_of(axis);
  return names;
}

}  // namespace

std::string with_option_names(std::string_view message) {
  static const SettingNames options = with_tuning_options({
      {"BenchPlan::repeats", "--repeats"},
      {"BenchPlan::samples", "--spp"},
      {"CompareOptions::flip = false", "--no-flip"},
      {"CompareOptions::reference_converged", "--ref-converged"},
      {"CompareOptions::tolerances", "--tolerance"},
      {"DatasetRequest::assets_per_tar", "--webdataset"},
      {"DatasetRequest::background", "--background"},
      {"DatasetRequest::formats", "--format"},
      {"DatasetRequest::output", "-o"},
      {"DatasetRequest::parser_memory", "--parser-memory"},
      {"DatasetRequest::parsers", "--parsers"},
      {"DatasetRequest::shard", "--shard"},
      {"DatasetRequest::timeout", "--timeout"},
      {"DatasetViews::count", "--views"},
      {"DatasetViews::elevation", "--elevation"},
      {"DatasetViews::fov", "--fov"},
      {"DatasetViews::poses", "--poses"},
      {"DatasetViews::radius", "--radius"},
      {"DenoiseLayers::albedo", "--albedo"},
      {"DenoiseLayers::normal", "--normal"},
      {"DeviceChoice::exact", "--exact"},
      {"DeviceChoice::kind", "--device"},
      {"DeviceChoice::max_memory", "--max-memory"},
      {"DeviceChoice::team", "--mpi"},
      {"DeviceChoice::threads", "--threads"},
      {"Display::exposure", "--exposure"},
      {"Display::tone_map", "--tonemap"},
      {"FigureOptions::insets", "--inset"},
      {"FigureOptions::labels", "--label"},
      {"FigureOptions::metric", "--metric"},
      {"LayerView::mapping", "--as"},
      {"LayerView::range", "--range"},
      {"LayerView::zoom", "--zoom"},
      {"Lighting::light_scale", "--light-scale"},
      {"Lighting::sky_map/sky_radiance", "--env"},
      {"Lighting::sky_rotation", "--env-rotate"},
      {"Lighting::sky_scale", "--env-scale"},
      {"LoadOptions::confine", "--confine"},
      {"LoadOptions::defines", "-D"},
      {"LoadOptions::max_texture_size", "--max-texture-size"},
      {"LoadOptions::variant", "--variant"},
      {"Plan::checkpoint_every", "--checkpoint-every"},
      {"Plan::noise_target", "--noise-target"},
      {"Plan::resume", "--resume"},
      {"Plan::samples", "--spp"},
      {"Plan::shard", "--shard"},
      {"Plan::time_limit", "--time-limit"},
      {"RenderRequest::denoise", "--denoise"},
      {"RenderRequest::outputs", "-o"},
      {"RenderRequest::reference", "--reference"},
      {"SceneRequest::strict", "--strict"},
      {"Settings::aperture", "--aperture"},
      {"Settings::clamp", "--clamp"},
      {"Settings::crop", "--crop"},
      {"Settings::filter", "--filter"},
      {"Settings::focus_distance", "--focus-distance"},
      {"Settings::gbuffer", "--gbuffer"},
      {"Settings::layers", "--aov"},
      {"Settings::max_bounces", "--max-bounces"},
      {"Settings::seed", "--seed"},
      {"Settings::shading_version", "--shading-version"},
      {"Settings::single_scatter", "--single-scatter"},
      {"Settings::transparent", "--transparent"},
      {"Settings::width/height", "--size"},
      {"Staging::camera", "--camera"},
      {"Staging::eye", "--eye"},
      {"Staging::fov", "--fov"},
      {"Staging::lights", "--light"},
      {"Staging::no_culling", "--no-culling"},
      {"Staging::orbit", "--orbit"},
      {"Staging::orthographic_height", "--orthographic"},
      {"Staging::sky_preset", "--env"},
      {"Staging::target", "--target"},
      {"Staging::up", "--up"},
      {"Staging::zoom", "--zoom"},
      {"Tour::cameras", "--cameras"},
      {"Tour::poses", "--poses"},
      {"Tour::turntable", "--turntable"},
      {"ViewerRequest::port", "--port"},
  });
  return rename_settings(message, options);
}

}  // namespace warpath::cli
