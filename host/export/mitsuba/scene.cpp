#include <ranges>
#include <sstream>

#include <fmt/ranges.h>

#include "host/export/mitsuba/bsdf.h"
#include "host/export/mitsuba/medium.h"
#include "host/export/scene_writers.h"
#include "host/scene/transform.h"

namespace warpath::exporting {
namespace {

// Mitsuba's cameras and spot lights look along +Z, with +X to the left.
Transform look_along(const Double3& from, const Double3& forward, const Double3& up, double scale = 1) {
  return from_columns(cross(up, forward) * scale, up * scale, forward, from);
}

// `path` would count a cut-out as a bounce and stop its shadow rays there, and `volpath` is noisy in coloured media.
const char* path_tracer(const ExportScene& scene) {
  const auto materials = std::views::values(scene.geometry.materials);
  const auto absorbs = [](const ExportMaterial& material) { return material.absorption().has_value(); };
  const auto is_colored = [](const ExportMedium& medium) { return has_colored_extinction(medium.source); };
  const auto is_passed = [](const ExportMaterial& each) { return each.has_opacity() || each.source().null_surface; };
  if (std::ranges::any_of(materials, absorbs) || std::ranges::any_of(scene.media, is_colored)) return "volpathmis";
  return !scene.media.empty() || std::ranges::any_of(materials, is_passed) ? "volpath" : "path";
}

void add_integrator(XmlElement parent, const ExportScene& scene, ExportFolder& folder) {
  const Settings& settings = scene.settings;
  const std::map<Layer, const char*> known{{Layer::albedo, "Albedo:albedo"},
                                           {Layer::normal, "N:sh_normal"},
                                           {Layer::depth, "Z:depth"},
                                           {Layer::position, "P:position"}};
  std::vector<const char*> layers;
  for (const auto& [layer, name] : known) {
    if (settings.layers.contains(layer)) layers.push_back(name);
  }
  if (!layers.empty()) {
    folder.warn("`Settings::layers` gives Mitsuba's own layers, whose albedo and normals are defined differently");
    parent = parent.plugin("integrator", "aov").text("aovs", fmt::to_string(fmt::join(layers, ",")));
  }
  XmlElement integrator = parent.plugin("integrator", path_tracer(scene));
  integrator.integer("max_depth", settings.max_bounces + 1);
  if (settings.transparent) {
    folder.warn("`Settings::transparent` hides emitters from Mitsuba's camera as well as the sky");
    integrator.flag("hide_emitters", true);
  }
  if (settings.clamp) folder.warn("`Settings::clamp` is left out");
}

void add_film(XmlElement sensor, const Settings& settings) {
  const bool alpha = settings.transparent || settings.layers.contains(Layer::alpha);
  XmlElement film = sensor.plugin("film", "hdrfilm");
  film.integer("width", settings.width).integer("height", settings.height);
  film.text("pixel_format", alpha ? "rgba" : "rgb").text("component_format", "float32");
  if (const auto& crop = settings.crop) {
    film.integer("crop_offset_x", crop->left).integer("crop_offset_y", crop->top);
    film.integer("crop_width", crop->width).integer("crop_height", crop->height);
  }
  if (settings.filter == PixelFilter::box) {
    film.plugin("rfilter", "box");
  } else if (settings.filter == PixelFilter::tent) {
    film.flag("sample_border", true).plugin("rfilter", "tent");
  } else {
    const double deviation = settings.filter == PixelFilter::gaussian ? 0.5 : blackman_harris_deviation;
    film.flag("sample_border", true).plugin("rfilter", "gaussian").number("stddev", deviation);
  }
}

void add_sensor(XmlElement root, const ExportScene& scene, ExportFolder& folder) {
  const Settings& settings = scene.settings;
  const Camera& camera = settings.camera;
  const bool orthographic = camera.orthographic_height > 0;
  const bool has_lens = settings.aperture > 0;
  XmlElement sensor = root.plugin("sensor", orthographic ? "orthographic" : has_lens ? "thinlens" : "perspective");
  if (orthographic) {
    if (has_lens) folder.warn("`Settings::aperture` is left out of an orthographic camera");
    const double half_width = camera.orthographic_height * settings.width / settings.height / 2;
    sensor.to_world(look_along(camera.eye, camera.forward, camera.up, half_width));
  } else {
    sensor.to_world(look_along(camera.eye, camera.forward, camera.up)).number("fov", camera.fov).text("fov_axis", "y");
    if (has_lens) sensor.number("aperture_radius", settings.aperture).number("focus_distance", settings.focus_distance);
  }
  sensor.number("near_clip", std::max(camera.znear, 1e-7)).number("far_clip", std::min(camera.zfar, 1e20));
  add_film(sensor.reference("medium", scene.camera_medium), settings);
  // The stratified samplers change the sample count, and `multijitter` is 0.4% too dark on long paths at 16 samples.
  sensor.plugin("sampler", "independent").integer("sample_count", scene.samples).integer("seed", scene.seed);
}

void add_light(XmlElement root, const ExportLight& light) {
  if (light.kind == Light::Kind::directional) {
    XmlElement emitter = root.plugin("emitter", "directional");
    emitter.triple("vector", "direction", light.direction).triple("rgb", "irradiance", light.intensity);
  } else if (light.kind == Light::Kind::sphere) {
    XmlElement shape = root.plugin("shape", "sphere").triple("point", "center", light.position);
    shape.number("radius", light.radius).plugin("emitter", "area").triple("rgb", "radiance", light.intensity);
    shape.plugin("bsdf", "diffuse").triple("rgb", "reflectance", light.reflectance);
  } else if (light.kind == Light::Kind::point) {
    XmlElement emitter = root.plugin("emitter", "point");
    emitter.triple("point", "position", light.position).triple("rgb", "intensity", light.intensity);
  } else {
    const Double3 axis = unit(widen(light.direction));
    const Double3 up = unit_across(std::abs(axis[1]) < 0.5 ? Double3{0, 1, 0} : Double3{1, 0, 0}, axis);
    XmlElement emitter = root.plugin("emitter", "spot").to_world(look_along(widen(light.position), axis, up));
    emitter.triple("rgb", "intensity", light.intensity).number("cutoff_angle", light.outer_cone / degree);
    emitter.number("beam_width", std::min(light.inner_cone, light.outer_cone) / degree);
  }
}

void add_sky(XmlElement root, const Value& radiance, float rotation) {
  if (radiance.file.empty()) {
    root.plugin("emitter", "constant").color("radiance", radiance);
    return;
  }
  XmlElement emitter = root.plugin("emitter", "envmap").text("filename", radiance.file);
  XmlElement rotate = emitter.child("transform").attribute("name", "to_world").child("rotate");
  rotate.attribute("y", "1").attribute("angle", fmt::to_string(rotation));
}

// Mitsuba's `mask` does not dim an emitter, so a constant opacity is multiplied into the radiance.
void add_area_light(XmlElement shape, const ExportMaterial& material) {
  const Value opacity = material.opacity();
  if (!opacity.file.empty()) material.warn("an emitter's alpha texture does not dim its light");
  const Value radiance = material.emission(opacity.file.empty() ? opacity.constant[0] : 1);
  if (!radiance.file.empty()) {
    material.warn("Mitsuba samples a textured emitter correctly only if its coordinates neither overlap nor repeat");
  }
  shape.plugin("emitter", "area").color("radiance", radiance);
}

// The BSDF reference, emitter and media that every shape of this material has.
void add_shape_children(XmlElement shape, const ExportMaterial& material) {
  shape.reference(material.id());
  if (material.emits()) add_area_light(shape, material);
  shape.reference("interior", material.inside()).reference("exterior", material.outside());
  if (const auto absorption = material.absorption(); absorption && material.inside().empty())
    add_extinction(shape.plugin("medium", "homogeneous").attribute("name", "interior").number("albedo", 0),
                   *absorption);
}

void add_geometry(XmlElement root, const Geometry& geometry) {
  std::map<MaterialVariant, pugi::xml_document> shape_children;
  for (const auto& [variant, material] : geometry.materials) {
    add_mitsuba_bsdf(root, material);
    add_shape_children(XmlElement(shape_children[variant].root()), material);
  }
  const auto add_meshes = [&](XmlElement parent, const std::vector<Shape>& shapes) {
    for (const Shape& shape : shapes) {
      XmlElement mesh = parent.plugin("shape", "ply").text("filename", shape.file);
      mesh.flag("face_normals", !shape.smooth).copy_children(shape_children.at(shape.variant));
    }
  };
  add_meshes(root, geometry.shapes);
  for (const Group& group : geometry.groups) {
    add_meshes(root.plugin("shape", "shapegroup").attribute("id", group.id), group.shapes);
    for (const Transform& map : group.placements) root.plugin("shape", "instance").reference(group.id).to_world(map);
  }
}

}  // namespace

std::string mitsuba_scene(const ExportScene& scene, ExportFolder& folder) {
  pugi::xml_document document;
  const XmlElement root = XmlElement(document.append_child("scene")).attribute("version", "3.0.0");
  add_integrator(root, scene, folder);
  for (const ExportMedium& medium : scene.media) {
    add_mitsuba_medium(root, medium, folder);
    if (medium.id == scene.camera_medium && medium.box && has_colored_extinction(medium.source))
      folder.warn("Mitsuba shows no sky through a coloured medium that no surface bounds", medium.name);
  }
  add_sensor(root, scene, folder);
  if (scene.sky) add_sky(root, *scene.sky, scene.sky_rotation);
  for (const ExportLight& light : scene.lights) add_light(root, light);
  add_geometry(root, scene.geometry);
  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  return text.str();
}

}  // namespace warpath::exporting
