#include "host/dataset/run_settings.h"

#include <fmt/ranges.h>

#include <warpath/names.h>
#include <warpath/plan.h>

#include "host/dataset/light_sampler.h"
#include "host/dataset/sha256.h"
#include "host/dataset/views.h"
#include "host/image/codecs/encoders.h"
#include "host/image/display/tone_map.h"
#include "host/scene/animation/frames.h"
#include "host/scene/check_scene.h"
#include "host/scene/media.h"
#include "host/scene/validate.h"
#include "host/system/require.h"

namespace warpath::dataset {
namespace {

constexpr std::uint64_t min_parser_memory = std::uint64_t{64} << 20;

void check(const DatasetRequest& request) {
  validate(Plan{.samples = request.samples, .tuning = request.tuning});
  validate(request.device);
  check_scene({.lights = request.staging.lights});
  validate(request.staging.fog.value_or(Fog{}));
  require(!request.output.empty(), "`DatasetRequest::output`: give a folder");
  require(request.device.team == nullptr,
          "a data set is not shared by `DeviceChoice::team`; use `DatasetRequest::shard`");
  require(request.shard < request.shards,
          fmt::format("`DatasetRequest::shard` {}/{}: shards are counted from 0 to one below their number",
                      request.shard, request.shards));
  require(!request.formats.empty(), "`DatasetRequest::formats`: give at least one");
  require(!request.formats.contains(DatasetFormat::png) || !request.formats.contains(DatasetFormat::png16),
          "`DatasetRequest::formats`: png and png16 have the same file name; give one of them");
  require(request.display.exposure.has_value(),
          "`Display::exposure`: all views of a data set share one; give its stops");
  DisplayTransform::of(*request.display.exposure, request.display);
  for (const float value : request.background.value_or(Float3{}))
    require_within("`DatasetRequest::background`", value, 0, 1);
  require(!request.background || request.settings.transparent,
          "`DatasetRequest::background` shows only with `Settings::transparent`");
  require(!request.settings.shadow_catcher, "a data set has no floor, so it takes no `Settings::shadow_catcher`");
  require(!request.settings.transparent_glass || request.settings.transparent,
          "`Settings::transparent_glass` cannot show the sky as `DatasetRequest::background`; drop one of them");
  require_positive("`DatasetRequest::timeout`", request.timeout);
  require(request.parser_memory >= min_parser_memory, "`DatasetRequest::parser_memory`: give at least 64MiB");
  require_within("`DatasetRequest::parsers`", request.parsers.value_or(1), 1, 256);
  require_within("`DatasetRequest::assets_per_tar`", request.assets_per_tar.value_or(1), 1, 1000000);
  require_within("`LoadOptions::max_texture_size`", request.load.max_texture_size.value_or(1), 1, 1U << 30);
  if (const auto& folder = request.load.confine) {
    require(
        std::filesystem::is_directory(*folder),
        fmt::format("`LoadOptions::confine` names \"{}\", which is not a folder; check the path", folder->string()));
  }
}

std::string text_of(bool value) { return value ? "on" : "off"; }
std::string text_of(const auto& value) { return fmt::format("{}", value); }

template <typename Number, std::size_t Size>
std::string text_of(const std::array<Number, Size>& values) {
  return fmt::format("{}", fmt::join(values, ","));
}

template <typename Value>
std::string text_of(const std::optional<Value>& value) {
  return value ? text_of(*value) : "none";
}

template <typename Choice>
std::string text_of(const std::set<Choice>& choices) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const Choice choice : choices) names.push_back(name_of(choice));
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ","));
}

std::string describe(const std::vector<Light>& lights) {
  std::string all;
  for (const Light& light : lights) {
    all += fmt::format("{} {} {} {} {} {} {} {} {} {} {}\n", static_cast<int>(light.kind), light.intensity,
                       light.position, light.direction, light.inner_cone, light.outer_cone, light.range, light.offset,
                       light.size, light.up, light.angle);
    if (light.kind == Light::Kind::sphere) all += text_of(light.radius);
  }
  return lights.empty() ? "none" : fmt::format("{} lights {:.16}", lights.size(), sha256(all));
}

RunSettings describe(const DatasetViews& wanted, const std::vector<View>& views) {
  if (!wanted.poses) {
    return {{"views", text_of(wanted.count)},
            {"pattern", name_of(wanted.pattern)},
            {"elevation", text_of(wanted.elevation)},
            {"radius", text_of(wanted.radius)},
            {"fov", text_of(wanted.fov)}};
  }
  std::string all;
  for (const View& view : views) {
    const Intrinsics& k = view.intrinsics;
    all += fmt::format("{} {} {} {} {} {} {} {}\n", view.pose, k.width, k.height, k.fx, k.fy, k.cx, k.cy, k.distortion);
  }
  return {{"poses", fmt::format("{} poses {:.16}", views.size(), sha256(all))}};
}

// A data set that is still has none of these.
RunSettings describe_time(const DatasetRequest& request) {
  const Settings& settings = request.settings;
  RunSettings described;
  const std::optional<std::string> clip = with_needed_clip(request.load, settings, request.frames).animation;
  if (!clip) return described;
  described.insert({{"animation", clip->empty() ? "the first" : *clip},
                    {"fps", text_of(settings.fps)},
                    {"shutter", text_of(settings.shutter)},
                    {"time", text_of(settings.time)}});
  if (const std::optional<FrameRange>& frames = request.frames)
    described["frames"] = fmt::format("{}:{}", frames->first, frames->last ? text_of(frames->last) : "");
  return described;
}

}  // namespace

RunSettings check_and_describe(const DatasetRequest& request) {
  check(request);
  const std::vector<View> views = ViewSampler(request).views(0);
  if (request.formats.contains(DatasetFormat::jpeg)) {
    for (const View& view : views) require_jpeg_size(view.intrinsics.width, view.intrinsics.height);
  }
  const Settings& settings = request.settings;
  const std::optional<Crop>& crop = settings.crop;
  RunSettings described{
      {"aov", text_of(settings.layers)},
      {"aperture", settings.aperture > 0 ? text_of(std::array{settings.aperture, settings.focus_distance}) : "none"},
      {"background", settings.transparent ? text_of(request.background) : "sky"},
      {"clamp", text_of(settings.clamp)},
      {"clay", text_of(request.clay)},
      {"colmap", text_of(request.colmap)},
      {"crop", crop ? text_of(std::array{crop->left, crop->top, crop->width, crop->height}) : "none"},
      {"denoise", text_of(request.denoise)},
      {"env", LightSampler(request).describe_sky()},
      {"env-rotate", text_of(request.lighting.sky_rotation)},
      {"env-scale", text_of(request.lighting.sky_scale)},
      {"exact", text_of(request.device.exact)},
      {"exposure", text_of(request.display.exposure)},
      {"filter", name_of(settings.filter)},
      {"format", text_of(request.formats)},
      {"gbuffer", text_of(settings.gbuffer)},
      {"keep-lights", text_of(request.keep_lights)},
      {"layout", name_of(request.layout)},
      {"light", describe(request.staging.lights)},
      {"light-scale", text_of(request.lighting.light_scale)},
      {"max-bounces", text_of(settings.max_bounces)},
      {"max-texture-size", text_of(request.load.max_texture_size)},
      {"no-culling", text_of(request.staging.no_culling)},
      {"random-env-rotate", text_of(request.random_sky_rotation)},
      {"random-top-light", text_of(request.random_top_light)},
      {"save-mesh", text_of(request.save_mesh)},
      {"guiding", name_of(settings.sampling.guiding)},
      {"roulette", name_of(settings.sampling.roulette)},
      {"sampler", name_of(settings.sampling.sequence)},
      {"seed", text_of(settings.seed)},
      {"strategy", name_of(settings.sampling.strategy)},
      {"shading-version", text_of(settings.shading_version)},
      {"single-scatter", text_of(settings.single_scatter)},
      {"size", fmt::format("{}x{}", views[0].settings.width, views[0].settings.height)},
      {"spp", text_of(request.samples)},
      {"tonemap", name_of(request.display.tone_map)},
      {"up-axis", request.staging.z_up ? "z" : "y"},
      {"variant", text_of(request.load.variant)},
      {"world-up", request.z_up_world ? "z" : "y"}};
  if (const std::optional<Fog>& fog = request.staging.fog)
    described["fog"] =
        fmt::format("{}:albedo={}:anisotropy={}", fog->extinction, text_of(fog->albedo), fog->anisotropy);
  if (request.boxes) described["boxes"] = "on";
  if (settings.transparent_glass) described["transparent-glass"] = "on";
  if (request.display.white_balance) described["white-balance"] = text_of(request.display.white_balance);
  described.merge(describe(request.views, views));
  described.merge(describe_time(request));
  return described;
}

}  // namespace warpath::dataset
