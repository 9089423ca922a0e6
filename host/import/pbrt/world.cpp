#include "host/import/pbrt/world.h"

#include <numbers>

#include "host/import/description/mesh_edits.h"
#include "host/import/diagnose.h"
#include "host/import/pbrt/materials.h"
#include "host/import/pbrt/media.h"
#include "host/scene/transform.h"

namespace warpath::import::pbrt {
namespace {

using std::numbers::pi;

template <std::size_t Size>
std::vector<std::array<float, Size>> vertex_values(const Entity& shape, const char* key, std::size_t vertices) {
  const std::span<const double> numbers = shape.numbers(key, Size);
  if (!numbers.empty() && numbers.size() != Size * vertices) {
    shape.require(key).fail(fmt::format("has {} values for {} vertices; correct it", numbers.size() / Size, vertices));
  }
  std::vector<std::array<float, Size>> values(numbers.size() / Size);
  for (std::size_t i = 0; i < numbers.size(); ++i) values[i / Size][i % Size] = static_cast<float>(numbers[i]);
  return values;
}

// A bilinear patch has four corners, row by row.
Primitive listed_mesh(const Entity& shape, std::size_t corners) {
  const std::size_t vertices = shape.require("P").numbers.size() / 3;
  shape.where.check(vertex_limit, vertices);
  Primitive mesh{.positions = vertex_values<3>(shape, "P", vertices),
                 .normals = vertex_values<3>(shape, "N", vertices),
                 .uvs = {vertex_values<2>(shape, "uv", vertices)}};
  constexpr std::array in_order{0.0, 1.0, 2.0, 3.0};
  if (vertices != corners) shape.require("indices");
  std::span<const double> indices = shape.numbers("indices", corners);
  if (indices.empty() && vertices == corners) indices = std::span(in_order).first(corners);
  const auto vertex = [&](std::size_t i) {
    if (indices[i] < 0 || indices[i] >= static_cast<double>(vertices) || indices[i] != std::floor(indices[i])) {
      shape.require("indices").fail(fmt::format("uses vertex {} of {}; correct it", indices[i], vertices));
    }
    return static_cast<std::uint32_t>(indices[i]);
  };
  for (std::size_t i = 0; i < indices.size(); i += corners) {
    mesh.triangles.push_back({vertex(i), vertex(i + 1), vertex(i + corners - 1)});
    if (corners == 4) mesh.triangles.push_back({vertex(i), vertex(i + 3), vertex(i + 2)});
  }
  if (corners == 4 && mesh.uvs[0].empty()) {
    constexpr std::array<Float2, 6> of_patch{{{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}}};
    split_corners(mesh);
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) mesh.uvs[0].push_back(of_patch.at(i % 6));
  }
  flip_v(mesh);
  shape.ignore({"faceIndices"});
  return mesh;
}

Geometry owning(Primitive mesh) {
  return {"", [held = std::make_shared<Primitive>(std::move(mesh))](std::uint32_t) { return std::move(*held); }};
}

class World {
 public:
  World(Statements& statements, double exposure, Description& description, Sources& sources)
      : statements_(statements),
        exposure_(exposure),
        description_(description),
        sources_(sources),
        materials_(statements, description.media, sources),
        media_(statements, exposure, description.media, sources) {}

  void add() {
    description_.camera_medium = media_.named(statements_.camera_medium);
    for (const Placed& light : statements_.lights) add_light(light.entity, light.transform);
    add_shapes(statements_.shapes, description_.shapes);
    std::map<std::string_view, std::size_t> groups;
    for (const auto& [object, placement] : statements_.instances) {
      const auto found = statements_.objects.find(object.name);
      if (found == statements_.objects.end()) {
        object.where.fail(fmt::format("there is no object {}; define it", quote(object.name)));
      }
      const auto [entry, added] = groups.try_emplace(object.name, description_.groups.size());
      if (added) add_shapes(found->second, description_.groups.emplace_back(object.name).shapes);
      description_.groups[entry->second].placements.push_back(placement);
    }
  }

 private:
  void add_shapes(std::vector<ShapeStatement>& statements, std::vector<Shape>& shapes) {
    for (ShapeStatement& statement : statements) {
      const Entity entity = std::move(statement.entity);
      Shape shape{.where = entity.where,
                  .name = entity.type,
                  .to_world = statement.transform,
                  .is_reversed = statement.is_reversed};
      if (!set_appearance(shape, entity, statement) || !set_geometry(shape, entity)) continue;
      entity.warn_of_unread(sources_);
      shapes.push_back(std::move(shape));
    }
  }

  // False if the shape is left out.
  bool set_geometry(Shape& shape, const Entity& entity) {
    const std::string& type = entity.type;
    if (type == "trianglemesh" || type == "bilinearmesh") {
      shape.geometry = owning(listed_mesh(entity, type == "trianglemesh" ? 3 : 4));
    } else if (type == "loopsubdiv") {
      shape.geometry = edited(owning(listed_mesh(entity, 3)), "", add_smooth_normals);
      entity.warn_of_type(sources_, "is drawn as its control mesh");
    } else if (type == "plymesh") {
      const Parameter& file = entity.require("filename");
      shape.name = file.word();
      shape.geometry = ply_mesh(sources_.require(file.where, shape.name), "", sources_.context().warnings);
      entity.ignore({"edgelength"});
    } else if (is_one_of(type, {"sphere", "disk", "cylinder"})) {
      return set_quadric(shape, entity);
    } else {
      entity.warn_of_type(sources_, "is left out");
      return false;
    }
    return true;
  }

  bool set_quadric(Shape& shape, const Entity& entity) {
    const double radius = entity.number("radius", 1);
    if (!(radius > 0)) {
      sources_.warn(entity.where, "a shape whose radius is not above 0 is left out");
      return false;
    }
    const double turn = entity.number("phimax", 360) / 360;
    if (entity.type == "disk") {
      shape.to_world = shape.to_world * translation_by({0, 0, entity.number("height", 0)});
      shape.geometry = disk(entity.number("innerradius", 0) / radius, turn);
    } else {
      const double reach = entity.type == "sphere" ? radius : 1;
      const auto [low, high] =
          std::minmax({entity.number("zmin", -reach) / radius, entity.number("zmax", reach) / radius});
      shape.geometry = entity.type == "sphere" ? sphere(low, high, turn) : cylinder(high, low, turn);
    }
    shape.to_world = shape.to_world * scaling_by({radius, radius, radius});
    return true;
  }

  // False if the shape is not seen.
  bool set_appearance(Shape& shape, const Entity& entity, const ShapeStatement& statement) {
    std::optional<Appearance> material = Appearance{.name = "diffuse"};
    if (statement.material) material = materials_.material(*statement.material);
    if (statement.named_material) material = materials_.named(*statement.named_material);
    Appearance appearance = material.value_or(Appearance{.name = "interface", .opacity = 0});
    MediumInterface sides{media_.named(statement.inside_medium), media_.named(statement.outside_medium)};
    if (appearance.inside) sides.inside = appearance.inside;
    if (sides.inside == sides.outside) sides = {};  // in pbrt, a ray then keeps its medium
    if (!material && !statement.area_light && !sides.inside && !sides.outside) return false;

    const Pattern alpha = materials_.number(entity, "alpha", 1);
    if (statement.area_light) add_emission(shape, appearance, *statement.area_light);
    if (entity.type == "bilinearmesh") shape.power /= 2;  // a patch is two triangles
    if (statement.area_light && (!material || alpha.is(0))) {
      sources_.warn(entity.where, passable_emitter_warning);
      appearance = {.name = appearance.name,
                    .color = 0,
                    .emission = appearance.emission,
                    .emits_both_ways = appearance.emits_both_ways};
    } else {
      appearance.opacity = appearance.opacity * alpha;
    }
    set_media(appearance, sides, entity.where, sources_);
    shape.appearance = description_.share(std::move(appearance));
    return true;
  }

  void add_emission(Shape& shape, Appearance& appearance, const Entity& light) {
    description_.has_lights = true;
    if (light.type != "diffuse") return light.warn_of_type(sources_, "is left out");
    const auto [entry, added] = emissions_.try_emplace(&light);
    if (added) {
      entry->second = illuminant(light, "L", sources_) * (light.number("scale", 1) * exposure_);
      if (const Parameter* file = light.find("filename")) {
        const std::optional<std::uint32_t> bitmap = sources_.add_image(file->where, file->word());
        entry->second = entry->second * (bitmap ? image_pattern({{*bitmap, Wrap::clamp, Wrap::clamp}}) : 0);
      }
    }
    appearance.emission = entry->second;
    appearance.emits_both_ways = light.flag("twosided", false);
    if (appearance.emission.is_constant()) shape.power = light.number("power", 0);
    if (added) light.warn_of_unread(sources_);
  }

  void add_light(const Entity& light, const Transform& to_world) {
    description_.has_lights = true;
    const double scale = light.number("scale", 1) * exposure_;
    const auto per = [&](const char* key, double amount) {
      return light.number(key, 0) > 0 ? light.number(key, 0) / amount : 1;
    };
    const auto from = [&] { return light.triple("from", {}); };
    const auto direction = [&] { return map_vector(to_world, light.triple("to", {0, 0, 1}) - from()); };
    const auto point = [&](double solid_angle) {
      return point_light(map_point(to_world, from()),
                         illuminant(light, "I", sources_) * (scale * per("power", solid_angle)));
    };
    if (light.type == "point" || light.type == "goniometric") {
      description_.lights.push_back(point(4 * pi));
      if (light.type != "point") light.warn_of_type(sources_, "becomes a point light");
    } else if (light.type == "spot") {
      const double outer = light.number("coneangle", 30);
      const double inner = outer - light.number("conedeltaangle", 5);
      const double solid_angle = pi * (2 - std::cos(inner * pi / 180) - std::cos(outer * pi / 180));
      warn_of_spot(light.where, to_world, outer, sources_);
      description_.lights.push_back(spot_light(point(solid_angle), direction(), inner, outer, 0.5));
    } else if (light.type == "distant") {
      const Double3 irradiance = illuminant(light, "L", sources_) * (scale * per("illuminance", 1));
      description_.lights.push_back(directional_light(direction(), irradiance));
    } else if (light.type == "infinite") {
      add_sky(light, {.scale = illuminant(light, "L", sources_) * scale, .to_world = to_world});
    } else {
      light.warn_of_type(sources_, "is left out");
    }
    light.warn_of_unread(sources_);
  }

  void add_sky(const Entity& light, SkyLayer layer) {
    const double illuminance = light.number("illuminance", 0);
    if (const Parameter* file = light.find("filename")) {
      const std::optional<std::uint32_t> bitmap = sources_.add_image(file->where, file->word());
      if (!bitmap) return;
      layer.kind = SkyLayer::Kind::equal_area;
      layer.bitmap = *bitmap;
      // pbrt takes a map's illuminance for half of what it is.
      if (illuminance > 0) layer.illuminance = 2 * illuminance;
    } else if (illuminance > 0) {
      layer.scale = layer.scale * (illuminance / pi);
    }
    description_.add_sky(light.where, layer);
  }

  Statements& statements_;
  double exposure_;
  Description& description_;
  Sources& sources_;
  Materials materials_;
  Media media_;
  std::map<const Entity*, Pattern> emissions_;
};

}  // namespace

void add_world(Statements& statements, double exposure, Description& description, Sources& sources) {
  World(statements, exposure, description, sources).add();
}

}  // namespace warpath::import::pbrt
