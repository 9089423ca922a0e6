#include "host/import/mitsuba/reader.h"

#include <numbers>

#include <pugixml.hpp>

#include "host/import/diagnose.h"
#include "host/import/mitsuba/world.h"
#include "host/scene/transform.h"

namespace warpath::import::mitsuba {
namespace {

// Stands for an element that the file leaves out.
const Element& or_default(const Element* element) {
  static const Element empty;
  return element != nullptr ? *element : empty;
}

// Returns whether it traces media.
bool read_integrator(const Document& document, Settings& settings, Sources& sources) {
  const Element* found = document.child(document.root(), "integrator");
  for (std::uint64_t depth = 1; found != nullptr && document.child(*found, "integrator") != nullptr; ++depth) {
    found->where.check(reference_depth_limit, depth);
    sources.warn(found->where,
                 fmt::format("the integrator {} gives only the picture of the one inside it", quote(found->type)));
    found = document.child(*found, "integrator");
  }
  const Element& integrator = or_default(found);
  const bool is_direct = integrator.type == "direct";
  const std::int64_t depth = is_direct ? 2 : integrator.integer("max_depth", -1, -1, INT32_MAX);
  if (depth >= 0) settings.max_bounces = std::clamp<std::int64_t>(depth - 1, 0, Settings::most_bounces);
  settings.transparent = integrator.flag("hide_emitters", false);
  if (settings.transparent) sources.warn(integrator.where, "\"hide_emitters\" hides the sky, but not shapes that emit");
  const bool traces_media = integrator.type.find("volpath") != std::string::npos;
  const bool is_known = traces_media || is_one_of(integrator.type, {"", "path", "direct", "prb"});
  if (!is_known) integrator.warn_of_type(sources, "becomes a path tracer");
  integrator.ignore({"rr_depth", "block_size", "samples_per_pass", "strict_normals", "shading_samples",
                     "emitter_samples", "bsdf_samples"});
  integrator.warn_of_unread(sources);
  return traces_media || !is_known;
}

void read_filter(const Element& filter, Description& description, Sources& sources) {
  if (filter.type == "box") {
    description.set_filter(filter, PixelFilter::box, filter.number("radius", 0.5) / std::sqrt(3), sources);
  } else if (filter.type == "tent") {
    description.set_filter(filter, PixelFilter::tent, filter.number("radius", 1) / std::sqrt(6), sources);
  } else if (filter.type == "gaussian" || filter.type.empty()) {
    description.set_filter(filter, PixelFilter::gaussian, filter.number("stddev", 0.5), sources);
  } else {
    description.set_filter_with_negative_lobes(filter, sources);
  }
  filter.warn_of_unread(sources);
}

std::array<std::uint32_t, 2> size_of(const Element& film) {
  return {static_cast<std::uint32_t>(film.integer("width", 768, 1, Settings::max_side)),
          static_cast<std::uint32_t>(film.integer("height", 576, 1, Settings::max_side))};
}

void read_film(const Document& document, const Element& film, Description& description, Sources& sources) {
  const auto [width, height] = size_of(film);
  description.set_size(film.where, width, height);
  Crop crop;
  crop.left = film.integer("crop_offset_x", 0, 0, width - 1);
  crop.top = film.integer("crop_offset_y", 0, 0, height - 1);
  crop.width = film.integer("crop_width", width - crop.left, 1, width - crop.left);
  crop.height = film.integer("crop_height", height - crop.top, 1, height - crop.top);
  if (crop.width != width || crop.height != height) description.settings.crop = crop;
  read_filter(or_default(document.child(film, "rfilter")), description, sources);
  if (!is_one_of(film.type, {"", "hdrfilm", "ldrfilm", "tiledhdrfilm"})) film.warn_of_type(sources, "gives RGB");
  film.ignore({"file_format", "pixel_format", "component_format", "sample_border", "compensate", "high_quality_edges",
               "banner", "attach_log", "gamma", "tonemap_method"});
  film.warn_of_unread(sources);
}

// Half the width of the view at a depth of 1.
double half_width(const Element& sensor, double aspect) {
  const double diagonal = std::hypot(1, 1 / aspect);
  if (sensor.find("fov") == nullptr) {
    const std::vector<double> focal = finite_numbers(sensor.where, sensor.text("focal_length", "50mm"), "m ");
    if (focal.size() != 1) sensor.require("focal_length").fail("must be a length such as 50mm");
    sensor.ignore({"fov_axis"});
    return std::hypot(36, 24) / (2 * focal[0]) / diagonal;
  }
  const double half = std::tan(sensor.number("fov", 0) * std::numbers::pi / 360);
  const std::string axis = keyword_of(sensor, "fov_axis", "x");
  if (axis == "x" || axis == (aspect > 1 ? "larger" : "smaller")) return half;
  if (is_one_of(axis, {"y", "smaller", "larger"})) return half * aspect;
  if (axis != "diagonal") sensor.require("fov_axis").fail("must be x, y, diagonal, smaller or larger");
  return half / diagonal;
}

Projection projection_of(const Element& sensor, const Element& film) {
  const auto [width, height] = size_of(film);
  const double aspect = static_cast<double>(width) / height;
  const bool is_orthographic = sensor.type == "orthographic";
  const double across = is_orthographic ? 1 : half_width(sensor, aspect);
  const double upwards = across / aspect;
  const double right = 2 * sensor.number("principal_point_offset_x", 0);
  const double down = 2 * sensor.number("principal_point_offset_y", 0);
  return {.name = sensor.name,
          .to_world = transform_of(sensor, "to_world") * scaling_by({-1, 1, 1}),  // Mitsuba's +X is to the left
          .is_orthographic = is_orthographic,
          .window = {(right - 1) * across, (right + 1) * across, (-down - 1) * upwards, (1 - down) * upwards},
          .near = sensor.number("near_clip", 1e-2),
          .far = sensor.number("far_clip", 1e4),
          .width = width,
          .height = height};
}

// The first sensor gives the film, the samples and the lens.
void read_sensors(const Document& document, Description& description, Sources& sources) {
  const Element* first = nullptr;
  for (const Element* sensor : document.children(document.root(), "sensor")) {
    if (!is_one_of(sensor->type, {"perspective", "thinlens", "orthographic"})) {
      sensor->warn_of_type(sources, "is left out");
      continue;
    }
    description.cameras.push_back(projection_of(*sensor, or_default(document.child(*sensor, "film"))));
    if (first == nullptr) first = sensor;
    document.children(*sensor, "medium");  // add_world() reads it
    document.children(*sensor, "sampler");
    sensor->ignore({"focus_distance", "aperture_radius", "shutter_open", "shutter_close"});
    sensor->warn_of_unread(sources);
  }
  const Element& sensor = or_default(first);
  read_film(document, or_default(document.child(sensor, "film")), description, sources);
  description.samples = or_default(document.child(sensor, "sampler")).integer("sample_count", 4, 1, INT32_MAX);
  if (sensor.type != "thinlens") return;
  const Projection& camera = description.cameras.front();
  description.set_lens(camera.to_world, sensor.number("aperture_radius", 0),
                       sensor.number("focus_distance", camera.far));
}

}  // namespace

bool is_scene(const std::filesystem::path& file) {
  const std::string start = read_start(file, 1 << 20);
  pugi::xml_document document;
  document.load_buffer(start.data(), start.size(), pugi::parse_minimal);  // what comes before the cut is kept
  const pugi::xml_node root = document.document_element();
  const bool is_of_ogre = !root.attribute("formatVersion").empty();
  return !is_of_ogre && !is_one_of(root.name(), {"COLLADA", "WORLD", "X3D", "amf", "irr_scene", "mesh", "world"});
}

SceneFile read(const std::filesystem::path& file, LoadContext& context) {
  Sources sources(file, context);
  Description description{.default_uvs = {{{0, 0}, {1, 0}, {0, 1}}}};
  const Document document(sources);
  const bool traces_media = read_integrator(document, description.settings, sources);
  read_sensors(document, description, sources);
  add_world(document, traces_media, description, sources);
  return assemble(std::move(description), sources);
}

}  // namespace warpath::import::mitsuba
