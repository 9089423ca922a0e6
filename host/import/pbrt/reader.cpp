#include "host/import/pbrt/reader.h"

#include <numbers>

#include "host/import/diagnose.h"
#include "host/import/pbrt/world.h"
#include "host/scene/transform.h"

namespace warpath::import::pbrt {
namespace {

void read_crop(const Entity& film, Settings& settings) {
  const std::array<double, 2> size{static_cast<double>(settings.width), static_cast<double>(settings.height)};
  const std::span<const double> pixels = film.exactly("pixelbounds", 4);
  const std::span<const double> shares = film.exactly("cropwindow", 4);
  if (pixels.empty() && shares.empty()) return;
  const auto edge = [&](std::size_t i) {
    const double place = shares.empty() ? pixels[i] : std::ceil(static_cast<float>(shares[i] * size[i / 2]));
    return static_cast<std::uint32_t>(std::clamp(place, 0.0, size[i / 2]));
  };
  const auto [left, right] = std::minmax({edge(0), edge(1)});
  const auto [top, bottom] = std::minmax({edge(2), edge(3)});
  if (left == right || top == bottom) film.where.fail("the film's window holds no pixel; correct it");
  settings.crop = {left, top, right - left, bottom - top};
}

void read_film(const Entity& film, Description& description, Sources& sources) {
  description.set_size(film.where, film.integer("xresolution", 1280, 1, Settings::max_side),
                       film.integer("yresolution", 720, 1, Settings::max_side));
  read_crop(film, description.settings);
  if (const double most = film.number("maxcomponentvalue", 0); most > 0 && most < 1e30) {
    description.settings.clamp = static_cast<float>(most);
  }
  if (film.type != "rgb") sources.warn(film.where, fmt::format("the film {} gives only its RGB", quote(film.type)));
  film.ignore({"filename", "savefp16", "diagonal", "iso"});
  if (film.text("sensor", "cie1931") != "cie1931" || film.number("whitebalance", 0) != 0) {
    sources.warn(film.where, "the film's sensor and white balance are ignored");
  }
  film.warn_of_unread(sources);
}

void read_filter(const Entity& filter, Description& description, Sources& sources) {
  const auto radius = [&](double fallback) {
    return (filter.number("xradius", fallback) + filter.number("yradius", fallback)) / 2;
  };
  if (filter.type == "box") {
    description.set_filter(filter, PixelFilter::box, radius(0.5) / std::sqrt(3), sources);
  } else if (filter.type == "triangle") {
    description.set_filter(filter, PixelFilter::tent, radius(2) / std::sqrt(6), sources);
  } else if (filter.type == "gaussian") {
    // A radius far below three deviations leaves a parabola.
    const double deviation = std::min(filter.number("sigma", 0.5), radius(1.5) / std::sqrt(5));
    description.set_filter(filter, PixelFilter::gaussian, deviation, sources);
  } else {
    description.set_filter_with_negative_lobes(filter, sources);
  }
  filter.warn_of_unread(sources);
}

std::uint64_t samples_of(const Entity& sampler) {
  if (sampler.type != "stratified") {
    return sampler.integer("pixelsamples", sampler.type == "independent" ? 4 : 16, 1, INT32_MAX);
  }
  return sampler.integer("xsamples", 4, 1, INT16_MAX) * sampler.integer("ysamples", 4, 1, INT16_MAX);
}

void read_integrator(const Entity& integrator, Settings& settings, Sources& sources) {
  settings.max_bounces =
      std::min<std::int64_t>(integrator.integer("maxdepth", 5, 0, INT32_MAX), Settings::most_bounces);
  if (!is_one_of(integrator.type, {"volpath", "path", "simplepath", "simplevolpath", "randomwalk"})) {
    integrator.warn_of_type(sources, "becomes a path tracer");
  }
  integrator.ignore({"lightsampler", "samplelights", "samplebsdf"});
  if (integrator.flag("regularize", false)) sources.warn(integrator.where, "paths are not regularised");
  integrator.warn_of_unread(sources);
}

void read_camera(const Placed& placed, Description& description, Sources& sources) {
  const Entity& camera = placed.entity;
  Settings& settings = description.settings;
  Projection projection{.to_world = inverse(placed.transform),
                        .is_orthographic = camera.type == "orthographic",
                        .width = settings.width,
                        .height = settings.height};
  const double aspect = camera.number("frameaspectratio", static_cast<double>(settings.width) / settings.height);
  const double across = std::max(aspect, 1.0);
  projection.window = {-across, across, -across / aspect, across / aspect};
  std::ranges::copy(camera.exactly("screenwindow", 4), projection.window.begin());
  // A window that runs backwards mirrors the picture.
  for (const std::size_t axis : {0, 1}) {
    double* ends = &projection.window[2 * axis];
    if (ends[0] < ends[1]) continue;
    std::tie(ends[0], ends[1]) = std::pair(-ends[0], -ends[1]);
    projection.to_world = projection.to_world * scaling_by({axis == 0 ? -1.0 : 1.0, axis == 1 ? -1.0 : 1.0, 1});
  }
  const bool is_known = projection.is_orthographic || camera.type == "perspective";
  if (!projection.is_orthographic) {
    const double fov = camera.number("fov", camera.type == "realistic" ? 40 : 90);
    for (double& edge : projection.window) edge *= std::tan(fov * std::numbers::pi / 360);
  }
  description.set_lens(projection.to_world, camera.number("lensradius", 0), camera.number("focaldistance", 1e6));
  description.cameras.push_back(projection);
  if (!is_known) camera.warn_of_type(sources, "becomes a pinhole");
}

}  // namespace

SceneFile read(const std::filesystem::path& file, LoadContext& context) {
  Sources sources(file, context);
  Description description{.default_uvs = {{{0, 1}, {1, 1}, {1, 0}}}};
  Statements statements = parse(sources);
  read_film(statements.film, description, sources);
  read_filter(statements.filter, description, sources);
  read_integrator(statements.integrator, description.settings, sources);
  description.samples = samples_of(statements.sampler);

  double exposure = statements.film.number("iso", 100) / 100;
  if (statements.camera) {
    const Entity& camera = statements.camera->entity;
    read_camera(*statements.camera, description, sources);
    exposure *= std::abs(camera.number("shutterclose", 1) - camera.number("shutteropen", 0));
    camera.warn_of_unread(sources);
  }
  add_world(statements, exposure, description, sources);
  return assemble(std::move(description), sources);
}

}  // namespace warpath::import::pbrt
