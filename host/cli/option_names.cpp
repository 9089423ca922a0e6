#include "host/cli/option_names.h"

#include <warpath/choices.h>
#include <warpath/error.h>

namespace warpath::cli {
namespace {

SettingNames with_tuning_options(SettingNames names) {
  for (const Axis axis : all_axes()) names[setting_of(axis)] = "--" + name_of(axis);
  return names;
}

constexpr std::pair<const char*, const char*> option_of_setting[] = {
    {"Backdrop::color", "--backdrop"},
    {"Backdrop::image", "--backdrop"},
    {"BenchPlan::repeats", "--repeats"},
    {"BenchPlan::samples", "--spp"},
    {"CompareOptions::flip = false", "--no-flip"},
    {"CompareOptions::reference_converged", "--ref-converged"},
    {"CompareOptions::tolerances", "--tolerance"},
    {"DatasetRequest::assets_per_tar", "--webdataset"},
    {"DatasetRequest::background", "--background"},
    {"DatasetRequest::boxes", "--boxes"},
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
    {"Display::white_balance", "--white-balance"},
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
    {"LoadOptions::animation", "--animation"},
    {"LoadOptions::confine", "--confine"},
    {"LoadOptions::defines", "-D"},
    {"LoadOptions::max_texture_size", "--max-texture-size"},
    {"LoadOptions::variant", "--variant"},
    {"OutputOptions::backdrop", "--backdrop"},
    {"OutputOptions::half", "--half"},
    {"Plan::checkpoint_every", "--checkpoint-every"},
    {"Plan::noise_target", "--noise-target"},
    {"Plan::resume", "--resume"},
    {"Plan::samples", "--spp"},
    {"Plan::shard", "--shard"},
    {"Plan::time_limit", "--time-limit"},
    {"RenderRequest::denoise", "--denoise"},
    {"RenderRequest::outputs", "-o"},
    {"RenderRequest::reference", "--reference"},
    {"Sampling::guiding", "--guiding"},
    {"SceneRequest::strict", "--strict"},
    {"Settings::aperture", "--aperture"},
    {"Settings::clamp", "--clamp"},
    {"Settings::crop", "--crop"},
    {"Settings::filter", "--filter"},
    {"Settings::focus_distance", "--focus-distance"},
    {"Settings::fps", "--fps"},
    {"Settings::gbuffer", "--gbuffer"},
    {"Settings::layers", "--aov"},
    {"Settings::max_bounces", "--max-bounces"},
    {"Settings::seed", "--seed"},
    {"Settings::shading_version", "--shading-version"},
    {"Settings::shadow_catcher", "--shadow-catcher"},
    {"Settings::shutter", "--shutter"},
    {"Settings::shutter_cameras", "the cameras over --shutter"},
    {"Settings::single_scatter", "--single-scatter"},
    {"Settings::time", "--time"},
    {"Settings::transparent", "--transparent"},
    {"Settings::transparent_glass", "--transparent-glass"},
    {"Settings::width/height", "--size"},
    {"Settings::world", "world"},
    {"Staging::camera", "--camera"},
    {"Staging::eye", "--eye"},
    {"Staging::fog", "--fog"},
    {"Staging::fov", "--fov"},
    {"Staging::ground_color", "--ground-color"},
    {"Staging::ground_roughness", "--ground-roughness"},
    {"Staging::lights", "--light"},
    {"Staging::no_culling", "--no-culling"},
    {"Staging::orbit", "--orbit"},
    {"Staging::orthographic_height", "--orthographic"},
    {"Staging::sky_preset", "--env"},
    {"Staging::target", "--target"},
    {"Staging::up", "--up"},
    {"Staging::zoom", "--zoom"},
    {"Tour::cameras", "--cameras"},
    {"Tour::frames", "--frames"},
    {"Tour::poses", "--poses"},
    {"Tour::turntable", "--turntable"},
    {"ViewerRequest::port", "--port"},
};

}  // namespace

std::string with_option_names(std::string_view message) {
  static const SettingNames options = with_tuning_options({std::begin(option_of_setting), std::end(option_of_setting)});
  return rename_settings(message, options);
}

}  // namespace warpath::cli
