#include <numbers>
#include <ranges>

#include <fmt/ranges.h>

#include "host/export/mitsuba/bsdf.h"
#include "host/export/mitsuba/xml.h"
#include "host/export/peers.h"
#include "host/scene/transform.h"

namespace warpath::exporting {
namespace {

using namespace xml;

constexpr double degrees = 180 / std::numbers::pi;

// Mitsuba's cameras and spot lights look along +Z, with +X to the left.
std::string looking(const Double3& from, const Double3& forward, const Double3& up, double scale = 1) {
  return to_world(from_columns(cross(up, forward) * scale, up * scale, forward, from));
}

// `path` would count a cut-out as a bounce and stop its shadow rays there, and `volpath` is noisy in coloured media.
const char* path_tracer(const Geometry& geometry) {
  const auto looks = std::views::values(geometry.looks);
  if (std::ranges::any_of(looks, [](const Look& look) { return look.absorption().has_value(); })) return "volpathmis";
  return std::ranges::any_of(looks, &Look::has_opacity) ? "volpath" : "path";
}

std::string integrator(const Contents& contents, Destination& destination) {
  const Settings& settings = contents.settings;
  std::string properties = integer("max_depth", settings.max_bounces + 1);
  if (settings.transparent) {
    destination.warn("`Settings::transparent` hides emitters from Mitsuba's camera as well as the sky");
    properties += flag("hide_emitters", true);
  }
  if (settings.clamp) destination.warn("`Settings::clamp` is left out");
  std::string paths = plugin("integrator", path_tracer(contents.geometry), properties);

  const std::map<Layer, const char*> known{{Layer::albedo, "Albedo:albedo"},
                                           {Layer::normal, "N:sh_normal"},
                                           {Layer::depth, "Z:depth"},
                                           {Layer::position, "P:position"}};
  std::vector<const char*> layers;
  for (const auto& [layer, name] : known) {
    if (settings.layers.contains(layer)) layers.push_back(name);
  }
  if (layers.empty()) return paths;
  destination.warn("`Settings::layers` gives Mitsuba's own layers, whose albedo and normals are defined differently");
  return plugin("integrator", "aov", text("aovs", fmt::format("{}", fmt::join(layers, ","))) + paths);
}

std::string film(const Settings& settings) {
  const bool alpha = settings.transparent || settings.layers.contains(Layer::alpha);
  std::string properties = integer("width", settings.width) + integer("height", settings.height) +
                           text("pixel_format", alpha ? "rgba" : "rgb") + text("component_format", "float32");
  if (const auto& crop = settings.crop) {
    properties += integer("crop_offset_x", crop->left) + integer("crop_offset_y", crop->top) +
                  integer("crop_width", crop->width) + integer("crop_height", crop->height);
  }
  if (settings.filter == PixelFilter::box) return plugin("film", "hdrfilm", properties + plugin("rfilter", "box", ""));
  const double deviation = settings.filter == PixelFilter::gaussian ? 0.5 : blackman_harris_deviation;
  return plugin("film", "hdrfilm",
                properties + flag("sample_border", true) + plugin("rfilter", "gaussian", number("stddev", deviation)));
}

// The stratified samplers change the count, and `multijitter` was 0.4% too dark on long paths at 16 samples.
std::string sampler(const Contents& contents) {
  return plugin("sampler", "independent", integer("sample_count", contents.samples) + integer("seed", contents.seed));
}

std::string sensor(const Contents& contents, Destination& destination) {
  const Settings& settings = contents.settings;
  const Camera& camera = settings.camera;
  // warpath clips nothing.
  std::string properties = number("near_clip", 1e-7) + number("far_clip", 1e20) + film(settings) + sampler(contents);
  if (camera.orthographic_height > 0) {
    if (settings.aperture > 0) destination.warn("`Settings::aperture` is left out of an orthographic camera");
    const double half_width = camera.orthographic_height * settings.width / settings.height / 2;
    return plugin("sensor", "orthographic", looking(camera.eye, camera.forward, camera.up, half_width) + properties);
  }
  properties =
      looking(camera.eye, camera.forward, camera.up) + number("fov", camera.fov) + text("fov_axis", "y") + properties;
  if (settings.aperture <= 0) return plugin("sensor", "perspective", properties);
  return plugin(
      "sensor", "thinlens",
      number("aperture_radius", settings.aperture) + number("focus_distance", settings.focus_distance) + properties);
}

std::string emitter(const Light& light) {
  if (light.kind == Light::Kind::directional) {
    return plugin("emitter", "directional",
                  triple("vector", "direction", light.direction) + triple("rgb", "irradiance", light.intensity));
  }
  const std::string intensity = triple("rgb", "intensity", light.intensity);
  if (light.kind == Light::Kind::point) {
    return plugin("emitter", "point", triple("point", "position", light.position) + intensity);
  }
  const Double3 axis = unit(widen(light.direction));
  const Double3 up = unit_across(std::abs(axis[1]) < 0.5 ? Double3{0, 1, 0} : Double3{1, 0, 0}, axis);
  return plugin("emitter", "spot",
                looking(widen(light.position), axis, up) + intensity +
                    number("cutoff_angle", light.outer_cone * degrees) +
                    number("beam_width", std::min(light.inner_cone, light.outer_cone) * degrees));
}

std::string sky(const Value& radiance, float rotation) {
  if (radiance.file.empty()) return plugin("emitter", "constant", color("radiance", radiance));
  const std::string turn = element("rotate", fmt::format(R"(y="1" angle="{}")", rotation));
  return plugin("emitter", "envmap",
                text("filename", radiance.file) + element("transform", R"(name="to_world")", turn));
}

// What a shape with this look holds besides its mesh.
std::string attachments(const Look& look) {
  std::string children = reference(look.id());
  if (look.emits()) {
    const Value radiance = look.emission();
    if (!radiance.file.empty()) {
      look.warn(
          "Mitsuba lights a scene rightly from a textured emitter only if its coordinates neither overlap nor repeat");
    }
    if (look.has_opacity()) look.warn("an emitter's alpha does not dim its light");
    children += plugin("emitter", "area", color("radiance", radiance));
  }
  if (const auto absorption = look.absorption()) {
    // Mitsuba refuses a colour above 1 here.
    const float scale = std::ranges::max(*absorption);
    const Float3 color{(*absorption)[0] / scale, (*absorption)[1] / scale, (*absorption)[2] / scale};
    children += element("medium", R"(type="homogeneous" name="interior")",
                        triple("rgb", "sigma_t", color) + number("scale", scale) + number("albedo", 0));
  }
  return children;
}

std::string shapes(const Geometry& geometry) {
  std::string elements;
  std::map<Variant, std::string> attached;
  for (const auto& [variant, look] : geometry.looks) {
    elements += mitsuba_bsdf(look);
    attached[variant] = attachments(look);
  }
  const auto meshes = [&](const std::vector<Shape>& list) {
    std::string lines;
    for (const Shape& shape : list) {
      lines += plugin("shape", "ply",
                      text("filename", shape.file) + flag("face_normals", !shape.smooth) + attached.at(shape.variant));
    }
    return lines;
  };
  elements += meshes(geometry.shapes);
  for (const Group& group : geometry.groups) {
    elements += plugin("shape", "shapegroup", meshes(group.shapes), group.id);
    for (const Transform& map : group.placements)
      elements += plugin("shape", "instance", reference(group.id) + to_world(map));
  }
  return elements;
}

}  // namespace

std::string mitsuba_scene(const Contents& contents, Destination& destination) {
  std::string children = integrator(contents, destination) + sensor(contents, destination);
  if (contents.sky) children += sky(*contents.sky, contents.sky_rotation);
  for (const Light& light : contents.lights) children += emitter(light);
  return element("scene", R"(version="3.0.0")", children + shapes(contents.geometry));
}

}  // namespace warpath::exporting
