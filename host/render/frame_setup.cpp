#include "host/render/frame_setup.h"

#include <algorithm>

#include <fmt/ranges.h>

#include <warpath/names.h>

#include "host/compile/shells.h"
#include "host/compile/stages.h"
#include "host/image/planes.h"
#include "host/render/motion/view_motion.h"
#include "host/scene/cameras/calibration.h"
#include "host/scene/scene_hash.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

// Without intrinsics, one division fewer keeps the bits of version 0.1.
Vec2 pixel_size_of(const Camera& camera, const Intrinsics& intrinsics) {
  if (camera.intrinsics) return {static_cast<float>(1 / intrinsics.fx), static_cast<float>(1 / intrinsics.fy)};
  const auto size = static_cast<float>(view_height(camera) / intrinsics.height);
  return {size, size};
}

std::set<Layer> layers_of(const Settings& settings) {
  std::set<Layer> layers = settings.layers;
  if (settings.transparent) layers.insert(Layer::alpha);
  return layers;
}

struct LayerFormat {
  std::uint32_t FilmView::* first_channel;
  std::vector<std::string> channels;
};

LayerFormat format_of(Layer layer) {
  const std::map<Layer, LayerFormat> formats{{Layer::albedo, {&FilmView::albedo, {"Albedo.R", "Albedo.G", "Albedo.B"}}},
                                             {Layer::normal, {&FilmView::normal, {"N.X", "N.Y", "N.Z"}}},
                                             {Layer::depth, {&FilmView::depth, {"Z"}}},
                                             {Layer::position, {&FilmView::position, {"P.X", "P.Y", "P.Z"}}},
                                             {Layer::alpha, {&FilmView::alpha, {"A"}}}};
  return formats.at(layer);
}

RouletteRule rule_of(Roulette roulette) {
  if (roulette == Roulette::off) return {RouletteRule::never};
  if (roulette == Roulette::throughput) return {};
  return {.first_bounce = 2, .first_capped_bounce = 16, .scale = 4, .spares_sharp_bounces = true};
}

Features features_of(const Sampling& sampling) {
  return sampling.sequence == Sequence::sobol && sampling.strategy == Strategy::mis ? 0 : feature::ablations;
}

// Adding zero turns -0 into 0.
std::string to_text(Vec3 value) { return fmt::format("{},{},{}", value.x + 0.0F, value.y + 0.0F, value.z + 0.0F); }
std::string to_text(double value) { return fmt::format("{}", static_cast<float>(value)); }

std::string list_of(std::span<const double> values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "" : ",") + to_text(value + 0.0);
  return text;
}

}  // namespace

Crop window_of(const Settings& settings) { return settings.crop.value_or(Crop{0, 0, settings.width, settings.height}); }

std::vector<std::string> channels_of(const Settings& settings) {
  std::vector<std::string> channels{"R", "G", "B"};
  for (const Layer layer : layers_of(settings))
    std::ranges::copy(format_of(layer).channels, std::back_inserter(channels));
  if (settings.shadow_catcher) channels.insert(channels.end(), catcher_names.begin(), catcher_names.end());
  return channels;
}

RenderView render_view_of(const Settings& settings) {
  const Crop window = window_of(settings);
  FilmView film{.pixels = window.width * window.height, .channels = 3};
  for (const Layer layer : layers_of(settings)) {
    const LayerFormat format = format_of(layer);
    film.*format.first_channel = film.channels;
    film.channels += static_cast<std::uint32_t>(format.channels.size());
  }
  if (settings.shadow_catcher) {
    film.catcher = film.channels;
    film.channels += catcher_names.size();
  }
  return {.scene = {.version_1 = settings.shading_version == 1},
          .film = film,
          .left = window.left,
          .top = window.top,
          .width = window.width,
          .height = window.height,
          .frame_width = settings.width,
          .max_bounces = settings.max_bounces,
          .clamp = settings.clamp.value_or(infinity),
          .single_scatter = settings.single_scatter,
          .transparent = settings.transparent,
          .ablations = {settings.sampling.sequence == Sequence::white, settings.sampling.strategy == Strategy::lights,
                        settings.sampling.strategy == Strategy::bsdf},
          .transparent_glass = settings.transparent_glass,
          .roulette = rule_of(settings.sampling.roulette)};
}

CameraRecord camera_record_of(const Settings& settings, const Camera& camera, const Double3& origin) {
  const CameraFrame axes = frame_of(camera);
  const bool orthographic = camera.orthographic_height > 0;
  const Intrinsics intrinsics = intrinsics_of(camera, settings.width, settings.height);
  return {.eye = to_vec3(camera.eye - origin),
          .right = to_vec3(axes.right),
          .down = -to_vec3(axes.up),
          .forward = to_vec3(axes.forward),
          .center = {static_cast<float>(intrinsics.cx), static_cast<float>(intrinsics.cy)},
          .pixel_size = pixel_size_of(camera, intrinsics),
          .orthographic = orthographic,
          .is_distorted = is_distorted(camera),
          .aperture = static_cast<float>(settings.aperture),
          .focus_distance = static_cast<float>(settings.focus_distance),
          .distortion = LensDistortion::of(intrinsics.distortion.data())};
}

ViewRecord view_record_of(const Settings& settings, const float* filter, const CompiledScene& scene) {
  const Camera& camera = settings.camera;
  ViewRecord view{camera_record_of(settings, camera, scene.geometry.origin), SeedKey::of(settings.seed),
                  static_cast<float>(camera.znear), static_cast<float>(camera.zfar)};
  view.camera.filter = filter;
  if (settings.shading_version > 1)
    view.media = media_at(scene, madd(view.camera.forward, view.znear, view.camera.eye));
  return view;
}

Features features_of_view(const Settings& settings) {
  return features_of(settings.sampling) | (has_clipping_planes(settings) ? feature::clipping : 0) |
         (camera_moves(settings) ? feature::motion_blur : 0) |
         (settings.shadow_catcher || settings.transparent_glass ? feature::compositing : 0) |
         (is_distorted(settings.camera) ? feature::distortion : 0);
}

bool has_clipping_planes(const Settings& settings) {
  return settings.camera.znear > 0 || std::isfinite(settings.camera.zfar);
}

std::array<float, 16> world_to_camera(const Camera& camera) {
  const CameraFrame axes = frame_of(camera);
  std::array<float, 16> matrix{};
  float* entry = matrix.data();
  for (const Double3& axis : {axes.right, axes.up, axes.forward}) {
    for (const double value : {axis[0], axis[1], axis[2], -dot(axis, camera.eye)}) *entry++ = static_cast<float>(value);
  }
  matrix.back() = 1;
  return matrix;
}

std::map<std::string, std::string> describe(const Settings& settings) {
  const CameraRecord camera = camera_record_of(settings, settings.camera, {});
  std::vector<std::string> layers;
  for (const Layer layer : layers_of(settings)) layers.push_back(name_of(layer));
  std::map<std::string, std::string> described{
      {"eye", to_text(camera.eye)},
      {"direction", to_text(camera.forward)},
      {"up", to_text(-camera.down)},
      {"fov", camera.orthographic || settings.camera.intrinsics ? "none" : to_text(settings.camera.fov)},
      {"orthographic", camera.orthographic ? to_text(settings.camera.orthographic_height) : "off"},
      {"aperture", to_text(settings.aperture)},
      {"focus-distance", settings.aperture > 0 ? to_text(settings.focus_distance) : "none"},
      {"filter", name_of(settings.filter)},
      {"max-bounces", std::to_string(settings.max_bounces)},
      {"clamp", settings.clamp ? to_text(*settings.clamp) : "off"},
      {"single-scatter", settings.single_scatter ? "on" : "off"},
      {"transparent", settings.transparent ? "on" : "off"},
      {"aov", layers.empty() ? "none" : fmt::format("{}", fmt::join(layers, ","))}};
  // Version 0.1 recorded none of these, and sampled as their absence says.
  const Sampling& sampling = settings.sampling;
  if (sampling.guiding != Guiding::off) described["guiding"] = name_of(sampling.guiding);
  if (sampling.roulette != Roulette::throughput) described["roulette"] = name_of(sampling.roulette);
  if (sampling.sequence != Sequence::sobol) described["sampler"] = name_of(sampling.sequence);
  if (sampling.strategy != Strategy::mis) described["strategy"] = name_of(sampling.strategy);
  if (settings.shadow_catcher) described["shadow-catcher"] = "on";
  if (settings.transparent_glass) described["transparent-glass"] = "on";
  if (!settings.camera.intrinsics) return described;
  const Intrinsics intrinsics = intrinsics_of(settings.camera, settings.width, settings.height);
  described["intrinsics"] = list_of(std::array{intrinsics.fx, intrinsics.fy, intrinsics.cx, intrinsics.cy});
  if (camera.is_distorted) described["distortion"] = list_of(intrinsics.distortion);
  return described;
}

std::map<std::string, std::string> describe(const Lighting& lighting) {
  std::map<std::string, std::string> settings{
      {"env", lighting.sky_map ? "map " + hash_of(*lighting.sky_map) : to_text(to_vec3(lighting.sky_radiance))},
      {"env-scale", to_text(lighting.sky_scale)}};
  // Version 0.1 took +Inf for 0, and its samples of such a sky must not be mixed with today's.
  const auto* floats = lighting.sky_map ? std::get_if<std::vector<float>>(&lighting.sky_map->texels) : nullptr;
  if (floats != nullptr && std::ranges::count(*floats, infinity) > 0)
    settings["env"] += " with its infinite values lit";
  record_sky_rotation(settings, lighting.sky_rotation);
  record_light_scale(settings, lighting.light_scale);
  return settings;
}

void record_sky_rotation(std::map<std::string, std::string>& settings, float degrees) {
  settings["env-rotate"] = to_text(degrees);
}
void record_light_scale(std::map<std::string, std::string>& settings, float scale) {
  settings["light-scale"] = to_text(scale);
}

}  // namespace warpath
