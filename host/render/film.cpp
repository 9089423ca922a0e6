#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/distribute/messages.h"
#include "host/image/display/exposure.h"
#include "host/image/job_ranges.h"
#include "host/render/film_arrays.h"
#include "host/render/film_state.h"
#include "host/render/frame_setup.h"
#include "host/render/gbuffer.h"
#include "host/render/motion/view_motion.h"
#include "host/system/concurrently.h"

namespace warpath {
namespace {

// Adds up the view's band over all devices and ranks. The total is on rank 0.
BandReader band_reader(const Film::State& film, std::size_t view) {
  return [&film, view, others = std::vector<Band>(film.devices.size() - 1)](Band& band) mutable {
    run_concurrently(film.devices.size(), [&](std::size_t device) {
      Band& part = device == 0 ? band : others[device - 1];
      if (device > 0) {
        part.top = band.top;
        part.words.resize(band.words.size());
      }
      film.devices[device].read(view, part);
    });
    if (!others.empty()) add_bands(others, band);
    Team* team = film.context.state().team();
    if (team == nullptr) return;
    share(team, {});  // throws if a rank has failed, since that rank would never join the sum
    team->sum(band.words);
  };
}

Image develop_sums(const Film::State& film, std::size_t view, bool keep_sums) {
  Image image = film.blank(view);
  if (film.is_on_one_device()) return film.devices.front().develop(view, std::move(image), keep_sums);
  const std::vector<std::string> channels = channels_of(film.views[view]);
  if (leads(film.context.state().team())) return develop_bands(image, channels, keep_sums, band_reader(film, view));
  for_each_band(image, channels.size(), band_reader(film, view), [](Band&) {});
  return image;
}

void require_rendered(const Film::State& film, std::size_t view) {
  if (view >= film.views.size())
    throw Error(fmt::format("there is no view {} on a film of {}", view, film.views.size()));
  if (film.devices.empty() && !film.finished) throw Error("the film holds no render; give it to Context::render first");
}

}  // namespace

std::uint64_t Film::State::pixels() const {
  const Crop window = window_of(views.front());
  return std::uint64_t{window.width} * window.height * views.size();
}

Image Film::State::blank(std::size_t view) const {
  const Settings& settings = views[view];
  const std::uint64_t view_pixels = pixels() / views.size();
  Provenance own = provenance;
  own.seed = settings.seed;
  own.is_unlit = is_unlit;
  own.settings.merge(describe(settings));
  own.settings.merge(describe_motion(settings));
  own.settings.merge(std::map(shading_settings[starts_in_solid[view]]));
  // Far from zero, floats would not tell two eyes apart.
  if (scene_origin != Double3{}) own.settings["eye"] = fmt::format("{}", fmt::join(settings.camera.eye, ","));
  if (const Camera& camera = settings.camera; has_clipping_planes(settings))
    own.settings["clip"] = fmt::format("{},{}", static_cast<float>(camera.znear), static_cast<float>(camera.zfar));
  own.jobs = jobs_of_pixels(provenance.jobs, pixels(), view * view_pixels, view_pixels);
  own.render_seconds /= static_cast<double>(views.size());
  own.world_to_camera = world_to_camera(settings.camera);
  const Crop window = window_of(settings);
  return {.width = window.width,
          .height = window.height,
          .left = static_cast<std::int32_t>(window.left),
          .top = static_cast<std::int32_t>(window.top),
          .frame_width = settings.width,
          .frame_height = settings.height,
          .provenance = std::move(own)};
}

bool Film::State::is_on_one_device() const {
  const Team* team = context.state().team();
  return devices.size() == 1 && (team == nullptr || team->size() == 1);
}

Image Film::State::develop(std::size_t view, bool keep_sums) const {
  Image image = finished ? *finished : develop_sums(*this, view, keep_sums);
  add_gbuffer_channels(*this, view, image);
  return image;
}

double Film::State::noise(std::uint64_t samples) const {
  if (is_on_one_device()) return devices.front().noise(samples);
  const double noise = noise_of_bands(blank(0), channels_of(views.front()).size(), samples, band_reader(*this, 0));
  return unpack<double>(share(context.state().team(), pack<double>({&noise, 1})).front()).front();
}

Film::Film(const Context& context, std::vector<Settings> views)
    : state_(std::make_unique<State>(State{context, std::move(views)})) {
  const std::vector<Settings>& all = state_->views;
  if (all.empty()) throw Error("a film needs at least one view");
  for (std::size_t view = 0; view < all.size(); ++view) {
    validate(all[view]);
    if (can_share(all.front(), all[view])) continue;
    throw Error(fmt::format(
        "views 0 and {} differ in more than their camera, lens and seed; give each a film of its own", view));
  }
  if (state_->pixels() > Settings::max_pixels) {
    throw Error(fmt::format("{} views have {} pixels, and a film holds at most {}; render fewer at a time", all.size(),
                            state_->pixels(), Settings::max_pixels));
  }
}

Film::Film(Film&&) noexcept = default;
Film& Film::operator=(Film&&) noexcept = default;
Film::~Film() = default;

bool Film::can_share(const Settings& first, const Settings& second) {
  const auto shared = [](const Settings& view) {
    const Crop window = window_of(view);
    return std::tuple(view.width, view.height, window.left, window.top, window.width, window.height, view.filter,
                      view.max_bounces, view.clamp, view.single_scatter, view.transparent, view.shading_version,
                      view.time, view.shutter, view.fps, view.flow_holds_time, view.shadow_catcher,
                      view.transparent_glass);
  };
  return shared(first) == shared(second) && first.sampling == second.sampling && first.layers == second.layers &&
         first.gbuffer == second.gbuffer;
}

std::size_t Film::views() const { return state_->views.size(); }

Image Film::image(std::size_t view, bool keep_sums) const {
  Image image;
  together(state_->context.state().team(), [&] {
    require_rendered(*state_, view);
    image = state_->develop(view, keep_sums);
  });
  return image;
}

Frames Film::frames(const FrameRequest& request) const {
  Frames frames;
  together(state_->context.state().team(), [&] {
    require_rendered(*state_, 0);
    frames = develop_frames(*state_, request);
  });
  return frames;
}

Picture Film::picture(std::size_t view, const Display& display) const {
  if (!state_->is_on_one_device()) {
    const Image total = image(view);
    return total.channels.empty() ? Picture{} : picture_of(total, display);
  }
  require_rendered(*state_, view);
  const float exposure = display.exposure ? *display.exposure : choose_exposure(image(view));
  return state_->devices.front().quantise(view, state_->blank(view).provenance->jobs, exposure, display);
}

}  // namespace warpath
