#include "host/viewer/live_render.h"

#include <algorithm>
#include <bit>

#include <warpath/animation.h>
#include <warpath/layers.h>
#include <warpath/names.h>

#include "host/image/codecs/encoders.h"
#include "host/image/develop_pixel.h"
#include "host/image/gbuffer_channels.h"
#include "host/image/planes.h"
#include "host/scene/animation/frames.h"
#include "host/scene/animation/pose.h"
#include "host/scene/staging/clipping.h"
#include "host/scene/staging/sky_presets.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath::viewer {
namespace {

// Tracing a preview takes this long, which leaves time for 30 frames a second.
constexpr double preview_seconds = 0.008;

// Later steps grow to this, which bounds the wait when the camera moves again.
constexpr double step_seconds = 0.1;

// Denoising waits for this many samples, so that a short pause in a movement does not start it.
constexpr std::uint64_t samples_to_denoise = 4;

constexpr double max_reduction = 16;
constexpr std::size_t max_cameras = 64;  // each costs a pass over the triangles
constexpr int backdrop = 128;            // the grey behind a transparent picture

// No file has a shadow catcher of its own, so that setting always adds a floor.
bool adds_ground(const Staging& staging, const Settings& settings) {
  return staging.ground || staging.ground_color || staging.ground_roughness || settings.shadow_catcher;
}

std::vector<Camera> cameras_of(Scene& scene, const Settings& first, bool has_ground) {
  const FirstPose pose(scene);
  std::vector<TourView> views{{0, first}};
  for (const Camera& camera : std::span(scene.cameras).first(std::min(scene.cameras.size(), max_cameras))) {
    views.push_back({views.size() - 1, first});
    views.back().settings.camera = camera;
  }
  keep_effective_planes(scene, std::span(views).subspan(1), has_ground);
  pose.attach_cameras({}, {}, std::span(views).subspan(1));
  std::vector<Camera> cameras(views.size());
  for (std::size_t i = 0; i < views.size(); ++i) cameras[i] = views[i].settings.camera;
  return cameras;
}

std::vector<NamedCamera> posed(const std::vector<Camera>& attached, const Scene& scene, double time) {
  std::vector<NamedCamera> cameras(attached.size());
  for (std::size_t i = 0; i < cameras.size(); ++i)
    cameras[i].camera = attached[i].node ? camera_at(*scene.animation, attached[i], time) : attached[i];
  return cameras;
}

ViewerState first_state_of(const ViewerRequest& request, const StagedScene& staged) {
  const Display display = request.display.value_or(staged.is_unlit ? unlit_display : Display{});
  const Settings& settings = staged.settings;
  return {.aperture = settings.aperture,
          .focus_distance = settings.focus_distance,
          .sky_rotation = staged.lighting.sky_rotation,
          .exposure = display.exposure,
          .tone_map = display.tone_map,
          .denoise = request.denoise,
          .time = settings.time};
}

double pixels_of(const Settings& settings) { return static_cast<double>(settings.width) * settings.height; }

Display display_of(const ViewerState& state, const ViewerRequest& request) {
  return {state.exposure, state.tone_map, request.display.value_or(Display{}).white_balance};
}

// By its whole name, since the denoiser's guides also answer to "albedo" and "normal".
Picture picture_of_layer(const Image& image, GBufferLayer layer) {
  return show_layer(layer_of(image, std::string(gbuffer_prefix) + name_of(layer))).picture;
}

// Adds the shadow on any catcher to alpha, or takes it out if `sign` is -1.
void add_shadow(Image& image, float sign) {
  if (image.find(catcher_names[0]) == nullptr) return;
  const std::array planes{plane_of(image, catcher_names[0]), plane_of(image, catcher_names[1]),
                          plane_of(image, catcher_names[2])};
  std::vector<float>& alpha = std::ranges::find(image.channels, "A", &Channel::name)->values;
  for_each_index(image.height, [&](std::size_t y) {
    for (std::size_t pixel = y * image.width; pixel < (y + 1) * image.width; ++pixel) {
      // As in a film whose channel 3 is an alpha of zero, and whose next three are the catcher's.
      const auto mean_of = [&](std::uint32_t channel) { return channel > 3 ? planes[channel - 4][pixel] : 0; };
      alpha[pixel] += sign * develop_alpha(3, 4, mean_of);
    }
  });
}

}  // namespace

LiveRender::LiveRender(Context& context, const ViewerRequest& request, StagedScene staged)
    : context_(context),
      request_(request),
      settings_(staged.settings),
      lighting_(staged.lighting),
      animation_(staged.scene.animation),
      has_ground_(adds_ground(request.scene.staging, settings_)),
      attached_(cameras_of(staged.scene, settings_, has_ground_)),
      cameras_(posed(attached_, staged.scene, settings_.time)),
      first_state_(first_state_of(request, staged)),
      scene_(context, std::move(staged.scene), lighting_) {
  for (NamedCamera& named : cameras_) named.target = target_of(named.camera);
  const Staging& staging = request.scene.staging;
  const bool is_aimed = cameras_.size() == 1 || staging.target || staging.orbit || staging.zoom;
  const Camera& first = cameras_[0].camera;
  if (is_aimed) cameras_[0].target = first.eye + first.forward;
  if (settings_.aperture == 0) first_state_.focus_distance = length(cameras_[0].target - first.eye);

  // This builds the tree, and finds what cannot be rendered before any page is open. The second measures the speed.
  for (int i = 0; i < 2; ++i) preview({.exposure = 0}, settings_, max_reduction);
}

// At the lower quartile of the depths that it sees, since its central ray may pass the subject.
Double3 LiveRender::target_of(const Camera& camera) {
  const Settings coarse{.width = 16,
                        .height = 16,
                        .camera = camera,
                        .max_bounces = 0,
                        .gbuffer = {GBufferLayer::depth},
                        .time = settings_.time};
  std::vector<float> depths = layer_of(trace(coarse, 0, 1).image(), "depth").image.channels.at(0).values;
  std::erase(depths, 0);
  std::ranges::sort(depths);
  return camera.eye + unit(camera.forward) * (depths.empty() ? 1 : depths[depths.size() / 4]);
}

Settings LiveRender::settings_of(const ViewerState& state) const {
  Settings settings = settings_;
  if (state.camera) {
    require(*state.camera < cameras_.size() - 1, "there is no such camera");
    settings.camera = attached_[*state.camera + 1];
  } else if (state.eye) {
    settings.camera = {.eye = *state.eye, .forward = *state.target - *state.eye, .up = *state.up};
    settings.camera.fov = state.fov.value_or(settings.camera.fov);
    settings.camera.orthographic_height = state.orthographic_height.value_or(0);
  }
  settings.time = state.time;
  settings.aperture = state.aperture;
  settings.focus_distance = state.focus_distance;
  settings.layers = state.denoise ? std::set{Layer::albedo, Layer::normal} : std::set<Layer>{};
  settings.gbuffer = state.layer ? std::set{*state.layer} : std::set<GBufferLayer>{};
  validate(settings);
  return settings;
}

void LiveRender::use_sky(const ViewerState& state) {
  if (state.sky != sky_) {
    Lighting lighting = state.sky.empty() ? lighting_ : Lighting{.sky_scale = lighting_.sky_scale};
    if (state.sky == "neutral" || state.sky == "studio") {
      lighting.sky_map = make_sky(state.sky == "studio" ? SkyPreset::studio : SkyPreset::neutral);
    } else {
      require(state.sky.empty() || state.sky == "none", "there is no such sky");
    }
    scene_.set_sky(lighting);
    sky_ = state.sky;
  }
  scene_.set_sky_rotation(state.sky_rotation);
}

// `count` divides `first`, so these samples are the last shard of a longer render.
Film LiveRender::trace(const Settings& settings, std::uint64_t first, std::uint64_t count) {
  Film film(context_, {settings});
  const Plan plan{.samples = first + count,
                  .shard = first / count,
                  .shards = first / count + 1,
                  .tuning = request_.tuning,
                  .progressive = false};
  const Rendering rendering = context_.render(scene_, film, plan);
  const double seconds = std::max(rendering.render_seconds, 1e-6);
  seconds_a_sample_ = seconds / static_cast<double>(rendering.samples);
  mrays_per_s_ = static_cast<double>(rendering.rays) / seconds / 1e6;
  return film;
}

Frame LiveRender::frame_of(const Picture& picture, std::uint64_t samples, bool is_finished) const {
  std::vector<std::uint8_t> blended;
  for (std::size_t at = 0; picture.has_alpha && at < picture.texels.size(); ++at) {
    const int alpha = picture.texels[at | 3];
    if (at % 4 != 3) blended.push_back((picture.texels[at] * alpha + backdrop * (255 - alpha) + 127) / 255);
  }
  return {encode_jpeg(picture.has_alpha ? blended : picture.texels, picture.width, picture.height), samples,
          is_finished, mrays_per_s_, picture.exposure};
}

// It is developed on the device, and its samples are not kept.
Frame LiveRender::preview(const ViewerState& state, Settings settings, double reduction) {
  for (std::uint32_t* side : {&settings.width, &settings.height})
    *side = static_cast<std::uint32_t>(std::ceil(*side / reduction));
  const double affordable = preview_seconds / seconds_a_sample_ / pixels_of(settings);
  const Film film = trace(settings, 0, state.layer ? 1 : static_cast<std::uint64_t>(std::clamp(affordable, 1.0, 16.0)));
  const Picture picture =
      state.layer ? picture_of_layer(film.image(), *state.layer) : film.picture(0, display_of(state, request_));
  return frame_of(picture, 0, false);
}

void LiveRender::add_samples(const ViewerState& state, const Settings& settings) {
  const double seconds = samples_ == 0 ? preview_seconds : step_seconds;
  const double affordable = std::clamp(seconds / seconds_a_sample_ / pixels_of(settings), 1.0, 1e6);
  std::uint64_t count = std::bit_floor(std::min(static_cast<std::uint64_t>(affordable), request_.samples - samples_));
  if (samples_ > 0) count = std::min(count, std::uint64_t{1} << std::countr_zero(samples_));
  if (state.layer) count = 1;
  Image added = trace(settings, samples_, count).image();
  std::erase_if(added.channels, [](const Channel& channel) { return channel.name.starts_with("MeanVariance"); });
  samples_ += count;
  if (samples_ == count) {
    mean_ = std::move(added);
    return;
  }
  // A shadow is a quotient of means, so the mean of the steps' shadows would be biased.
  for (Image* image : {&mean_, &added}) add_shadow(*image, -1);
  const float weight = static_cast<float>(count) / static_cast<float>(samples_);
  for_each_index(mean_.channels.size(), [&](std::size_t i) {
    std::ranges::transform(mean_.channels[i].values, added.channels[i].values, mean_.channels[i].values.begin(),
                           [&](float mean, float value) { return mean + weight * (value - mean); });
  });
  add_shadow(mean_, 1);
}

// Denoising takes longer than a step, so it is repeated only when the samples have doubled.
Picture LiveRender::picture_of_mean(const ViewerState& state) {
  if (state.layer) return picture_of_layer(mean_, *state.layer);
  if (!state.denoise || samples_ < std::min(samples_to_denoise, request_.samples))
    return picture_of(mean_, display_of(state, request_));
  if (samples_ >= std::min(2 * denoised_samples_, request_.samples) && samples_ != denoised_samples_) {
    if (!denoiser_) denoiser_.emplace(context_.choice().threads);
    denoised_ = denoiser_->denoise(mean_);
    denoised_samples_ = samples_;
  }
  return picture_of(denoised_, display_of(state, request_));
}

Frame LiveRender::refine(const ViewerState& state) {
  const Settings settings = settings_of(state);
  ViewerState traced = state;
  traced.exposure.reset();
  traced.tone_map = {};
  if (state.aperture == 0) traced.focus_distance = 0;
  if (traced != traced_) {
    traced_.reset();
    use_sky(state);
    traced_ = traced;
    samples_ = denoised_samples_ = 0;
    const double reduction = std::sqrt(seconds_a_sample_ * pixels_of(settings) / preview_seconds);
    return preview(state, settings, std::clamp(std::ceil(reduction), 1.0, max_reduction));
  }
  const std::uint64_t wanted = state.layer ? 1 : request_.samples;
  if (samples_ < wanted) add_samples(state, settings);
  return frame_of(picture_of_mean(state), samples_, samples_ == wanted);
}

// Its target keeps its first distance.
std::optional<NamedCamera> LiveRender::animated_camera(const ViewerState& state) const {
  const std::size_t index = state.camera ? *state.camera + 1 : 0;
  if (state.eye || !attached_[index].node) return std::nullopt;
  const Camera camera = Pose(*animation_, state.time).of(attached_[index]);
  const auto& [first, target] = cameras_[index];
  return NamedCamera{camera, camera.eye + camera.forward * length(target - first.eye)};
}

std::optional<double> LiveRender::depth_at(const ViewerState& state, double x, double y) {
  require(x >= 0 && x < 1 && y >= 0 && y < 1, "the point lies outside the frame");
  Settings settings = settings_of(state);
  settings.crop = {static_cast<std::uint32_t>(x * settings.width), static_cast<std::uint32_t>(y * settings.height), 1,
                   1};
  settings.gbuffer = {GBufferLayer::depth};
  Film film(context_, {settings});
  context_.render(scene_, film, {.samples = 1, .tuning = request_.tuning});
  float depth = 0;
  film.frames({.radiance = false, .rgba = false}).at("depth").copy_to_host(&depth);
  return depth > 0 ? std::optional<double>(depth) : std::nullopt;
}

}  // namespace warpath::viewer
