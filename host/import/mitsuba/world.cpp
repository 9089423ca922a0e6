#include "host/import/mitsuba/world.h"

#include <numbers>

#include "host/import/description/mesh_edits.h"
#include "host/import/diagnose.h"
#include "host/import/mitsuba/bsdfs.h"
#include "host/import/mitsuba/daylight.h"
#include "host/import/mitsuba/media.h"
#include "host/import/mitsuba/serialized.h"
#include "host/import/vertices.h"
#include "host/scene/transform.h"

namespace warpath::import::mitsuba {
namespace {

// A mesh without normals gets them once it is in the world, so a transform that mirrors it also turns it inside out.
void set_normals(Primitive& mesh, bool is_flat, bool is_mirrored) {
  if (is_flat) mesh.normals.clear();
  if (!mesh.normals.empty()) return;
  if (is_mirrored) flip_winding(mesh);
  if (!is_flat) add_smooth_normals(mesh);
}

void swap_u_and_v(Primitive& mesh) {
  for (Float2& uv : mesh.uvs[0]) std::swap(uv[0], uv[1]);
}

// The mean, over the solid angle between two cones, of a falloff that is linear in the angle.
double linear_falloff(double inner_degrees, double outer_degrees) {
  const double inner = inner_degrees * std::numbers::pi / 180;
  const double outer = outer_degrees * std::numbers::pi / 180;
  if (!(outer > inner + 1e-4)) return 0.5;
  return ((std::sin(outer) - std::sin(inner)) / (outer - inner) - std::cos(inner)) /
         (std::cos(outer) - std::cos(inner));
}

class World {
 public:
  World(const Document& document, bool traces_media, Description& description, Sources& sources)
      : document_(document),
        traces_media_(traces_media),
        description_(description),
        sources_(sources),
        textures_(document, sources),
        bsdfs_(document, textures_, sources),
        media_(document, textures_, description.media, sources) {}

  void add() {
    set_camera_medium();
    for (const Element* emitter : document_.children(document_.root(), "emitter")) add_emitter(*emitter);
    for (const Element* shape : document_.children(document_.root(), "shape")) {
      if (shape->type == "instance") {
        add_instance(*shape);
      } else if (shape->type != "shapegroup") {
        add_shape(*shape, description_.shapes);
      }
    }
  }

 private:
  void add_instance(const Element& instance) {
    const Element* group = document_.child(instance, "shape");
    if (group == nullptr || group->type != "shapegroup")
      instance.where.fail("an instance needs a shapegroup; refer to one");
    const auto [entry, added] = groups_.try_emplace(group, description_.groups.size());
    if (added) {
      std::vector<Shape>& shapes = description_.groups.emplace_back(group->name).shapes;
      for (const Element* shape : document_.children(*group, "shape")) add_shape(*shape, shapes);
    }
    description_.groups[entry->second].placements.push_back(transform_of(instance, "to_world"));
    instance.warn_of_unread(sources_);
  }

  void add_shape(const Element& element, std::vector<Shape>& shapes) {
    if (element.type == "instance" || element.type == "shapegroup") {
      element.where.fail("a shapegroup cannot hold an instance or another group; move it out");
    }
    Shape shape{.where = element.where,
                .name = element.name.empty() ? element.type : element.name,
                .to_world = transform_of(element, "to_world"),
                .is_reversed = element.flag("flip_normals", false)};
    if (!set_appearance(shape, element) || !set_geometry(shape, element)) return;
    element.ignore({"silhouette_sampling_weight"});
    element.warn_of_unread(sources_);
    shapes.push_back(std::move(shape));
  }

  // False if the shape is left out.
  bool set_geometry(Shape& shape, const Element& element) {
    const std::string& type = element.type;
    if (is_one_of(type, {"obj", "ply", "serialized"})) {
      set_mesh(shape, element);
    } else if (type == "rectangle" || type == "cube") {
      shape.geometry = type == "cube" ? cube() : rectangle();
    } else if (type == "disk") {
      shape.geometry = edited(disk(), "swapped", swap_u_and_v);
    } else if (type == "sphere") {
      const double radius = element.number("radius", 1);
      shape.geometry = sphere();
      shape.is_reversed ^= determinant(shape.to_world) < 0;
      shape.to_world =
          shape.to_world * translation_by(element.triple("center", {})) * scaling_by({radius, radius, radius});
    } else if (type == "cylinder") {
      const double radius = element.number("radius", 1);
      const Double3 start = element.triple("p0", {});
      const Double3 axis = element.triple("p1", {0, 0, 1}) - start;
      shape.geometry = cylinder(0, 1);
      shape.to_world = shape.to_world * translation_by(start) * frame_around(unit(axis)) *
                       scaling_by({radius, radius, length(axis)});
    } else {
      element.warn_of_type(sources_, "is left out");
      return false;
    }
    return true;
  }

  void set_mesh(Shape& shape, const Element& element) {
    const Parameter& name = element.require("filename");
    const std::filesystem::path file = sources_.require(name.where, name.word());
    shape.name = name.word();
    const bool is_flat = element.flag("face_normals", false);
    const bool is_mirrored = determinant(shape.to_world) < 0;
    const std::string key = fmt::format("{} {}", is_flat, is_mirrored);
    if (element.type == "serialized") {
      const std::uint32_t index = element.integer("shape_index", 0, 0, UINT32_MAX);
      SharedBytes& bytes = serialized_files_[file];
      if (!bytes.owner) bytes = read_unpacked(file);
      shape.geometry = {fmt::format("{} serialized {} {}", key, index, file.string()), [=](std::uint32_t) {
                          SerializedMesh read = read_serialized(bytes.view, index);
                          set_normals(read.mesh, is_flat || read.is_flat, is_mirrored);
                          return std::move(read.mesh);
                        }};
      return;
    }
    // Mitsuba's v starts at the top, as ours does, and our readers have flipped the file's.
    const bool is_obj = element.type == "obj";
    Warnings& warnings = sources_.context().warnings;
    const bool is_flipped = element.flag("flip_tex_coords", is_obj);
    shape.geometry = is_obj ? obj_mesh(file, warnings) : ply_mesh(file, shape.appearance->color.attribute(), warnings);
    // The old versions join an OBJ's vertices by their values, and so smooth across edges that the file splits.
    if (is_obj && element.is_legacy) shape.geometry = edited(std::move(shape.geometry), "joined", join_equal_vertices);
    shape.geometry = edited(std::move(shape.geometry), key + (is_flipped ? " flipped" : ""), [=](Primitive& mesh) {
      if (!is_flipped) flip_v(mesh);
      set_normals(mesh, is_flat, is_mirrored);
    });
  }

  // False if the shape is not seen.
  bool set_appearance(Shape& shape, const Element& element) {
    const Element* bsdf = document_.child(element, "bsdf");
    const Element* emitter = document_.child(element, "emitter");
    Appearance appearance{.name = emitter != nullptr ? "emitter" : "diffuse", .color = emitter != nullptr ? 0 : 0.5};
    if (bsdf != nullptr) {
      appearance = bsdfs_.appearance(*bsdf);
    } else if (element.is_legacy && emitter == nullptr && document_.child(element, "medium") != nullptr) {
      appearance = {.name = "null", .opacity = 0};
    }
    if (const Element* below = document_.child(element, "subsurface")) below->warn_of_type(sources_, "is left out");
    if (emitter != nullptr) add_emission(appearance, *emitter);
    set_media(appearance, {medium_of(element, "interior"), medium_of(element, "exterior")}, element.where, sources_);
    if (appearance.opacity.is(0)) return false;
    shape.appearance = description_.share(std::move(appearance));
    return true;
  }

  std::optional<std::uint32_t> medium_of(const Element& shape, const char* side) {
    const Parameter* found = shape.find(side);
    if (found == nullptr || !traces_media_) return std::nullopt;
    if (!found->element) found->fail("must be a medium");
    return media_.index_of(document_.element_of(*found));
  }

  void set_camera_medium() {
    const std::vector<const Element*> sensors = document_.children(document_.root(), "sensor");
    if (sensors.empty() || !traces_media_) return;
    const Element* medium = document_.child(*sensors.front(), "medium");
    description_.camera_medium = media_.index_of(medium);
    for (const Element* sensor : sensors) {
      if (document_.child(*sensor, "medium") != medium)
        sources_.warn(sensor->where, "every sensor gets the first one's medium");
    }
  }

  // An opacity dims a Material's emission, but not Mitsuba's.
  void add_emission(Appearance& appearance, const Element& emitter) {
    description_.has_lights = true;
    if (emitter.type != "area") return emitter.warn_of_type(sources_, "is left out");
    if (appearance.opacity.is(0)) {
      sources_.warn(emitter.where, passable_emitter_warning);
      appearance = {.name = appearance.name, .color = 0};
    }
    appearance.emission = textures_.radiance(emitter, "radiance");
    if (appearance.opacity.is_constant()) {
      appearance.emission = appearance.emission * (1 / std::clamp(appearance.opacity.factor[0], 1e-6, 1.0));
    } else {
      sources_.warn(emitter.where, "a mask's texture also dims its shape's emission");
    }
    emitter.ignore({"sampling_weight"});
    emitter.warn_of_unread(sources_);
  }

  void add_emitter(const Element& emitter) {
    description_.has_lights = true;
    const std::string& type = emitter.type;
    const Transform to_world = transform_of(emitter, "to_world");
    const auto value = [&](const char* key) {
      const Pattern pattern = textures_.radiance(emitter, key);
      if (!pattern.is_constant())
        sources_.warn(emitter.where, "only an area emitter can have a texture; it becomes grey");
      return pattern.typical();
    };
    const auto point = [&] { return point_light(emitter.triple("position", column(to_world, 3)), value("intensity")); };
    if (type == "point") {
      description_.lights.push_back(point());
    } else if (type == "spot") {
      const double outer = emitter.number("cutoff_angle", 20);
      const double inner = emitter.number("beam_width", 0.75 * outer);
      Light lamp = point();
      lamp.intensity = narrow(times(widen(lamp.intensity), value("texture")));
      warn_of_spot(emitter.where, to_world, outer, sources_);
      description_.lights.push_back(spot_light(lamp, column(to_world, 2), inner, outer, linear_falloff(inner, outer)));
    } else if (type == "directional") {
      description_.lights.push_back(
          directional_light(emitter.triple("direction", column(to_world, 2)), value("irradiance")));
    } else if (type == "constant") {
      description_.add_sky(emitter.where, {.scale = value("radiance")});
    } else if (type == "envmap") {
      const Parameter& file = emitter.require("filename");
      const Double3 scale = Pattern(emitter.number("scale", 1)).factor;
      const auto kind = emitter.is_legacy ? SkyLayer::Kind::lat_long : SkyLayer::Kind::rows_on_poles;
      if (const auto bitmap = sources_.add_image(file.where, file.word())) {
        description_.add_sky(emitter.where, {kind, scale, to_world, *bitmap});
      }
    } else if (is_one_of(type, {"sunsky", "sun", "sky"})) {
      add_daylight(emitter, description_, sources_);
    } else if (type != "area") {  // which shines where a shape refers to it
      emitter.warn_of_type(sources_, "is left out");
    }
    emitter.ignore({"sampling_weight", "mis_compensation", "cache"});
    if (type != "area") emitter.warn_of_unread(sources_);
  }

  const Document& document_;
  bool traces_media_;
  Description& description_;
  Sources& sources_;
  Textures textures_;
  Bsdfs bsdfs_;
  Media media_;
  std::map<const Element*, std::size_t> groups_;
  std::map<std::filesystem::path, SharedBytes> serialized_files_;
};

}  // namespace

void add_world(const Document& document, bool traces_media, Description& description, Sources& sources) {
  World(document, traces_media, description, sources).add();
}

}  // namespace warpath::import::mitsuba
