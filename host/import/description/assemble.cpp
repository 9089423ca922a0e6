#include <numbers>

#include <tbb/parallel_for.h>

#include "host/import/description/description.h"
#include "host/import/description/mesh_edits.h"
#include "host/import/description/refine_sphere.h"
#include "host/import/description/sphere_lights.h"
#include "host/import/vertices.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

// Of a full circle. Each different curved shape is a mesh of its own, so a scene with many gets fewer.
constexpr std::uint32_t finest_segments = 128;
std::uint32_t segments_for(std::size_t curved_meshes) {
  return curved_meshes <= 512 ? finest_segments : curved_meshes <= 4096 ? finest_segments / 2 : finest_segments / 4;
}

constexpr std::size_t max_refined_spheres = 64;

// To a sixteenth of an octave, so that similar shapes share a material.
double rounded(double length) { return std::exp2(std::round(16 * std::log2(length)) / 16); }

Camera camera_of(const Projection& projection) {
  const Transform& map = projection.to_world;
  const double depth = length(column(map, 2));
  const double across = length(column(map, 0)) / (projection.is_orthographic ? 1 : depth);
  const double upwards = length(column(map, 1)) / (projection.is_orthographic ? 1 : depth);
  const auto [left, right, bottom, top] = projection.window;
  const double width = (right - left) * across;
  const double height = (top - bottom) * upwards;
  Camera camera{.name = projection.name,
                .eye = column(map, 3),
                .forward = column(map, 2),
                .up = column(map, 1),
                .aspect = static_cast<double>(projection.width) / projection.height,
                .orthographic_height = projection.is_orthographic ? height : 0,
                .znear = projection.near * depth,
                .zfar = projection.far * depth};
  if (!projection.is_orthographic) camera.fov = std::atan(height / 2) * 360 / std::numbers::pi;
  const Intrinsics own{projection.width,
                       projection.height,
                       projection.width / width,
                       projection.height / height,
                       -left / (right - left) * projection.width,
                       top / (top - bottom) * projection.height};
  const bool is_centred = std::hypot(own.cx - 0.5 * own.width, own.cy - 0.5 * own.height) < 0.01;
  if (!std::isnormal(own.fx) || !std::isnormal(own.fy) || !std::isfinite(own.cx + own.cy)) {
    camera.fov = 0;  // the repairs leave it out
  } else if (!is_centred || std::abs(own.fx / own.fy - 1) > 1e-4) {
    camera.intrinsics = own;
  }
  return camera;
}

class Assembler {
 public:
  Assembler(Description& description, Sources& sources)
      : description_(description), sources_(sources), baker_(scene_.bitmaps) {}

  SceneFile assemble() && {
    std::erase_if(description_.groups, [](const ShapeGroup& group) { return group.shapes.empty(); });
    extract_sphere_lights(description_);
    refine_near_spheres();
    make_geometry();
    scene_.bitmaps = sources_.decode_images();
    for (const Shape& shape : description_.shapes) add_shape(shape);
    for (const ShapeGroup& group : description_.groups) add_group(group);
    scene_.lights = std::move(description_.lights);
    scene_.media = std::move(description_.media.media);
    scene_.camera_medium = description_.camera_medium;
    if (!description_.cameras.empty() && is_left_handed(description_.cameras.front())) mirror();
    for (const Projection& projection : description_.cameras) {
      if (is_left_handed(projection)) sources_.warn(sources_.start(), "a later camera's picture is mirrored");
      scene_.cameras.push_back(camera_of(projection));
    }
    for (SkyLayer& layer : description_.sky) {
      if (layer.kind != SkyLayer::Kind::equal_area) continue;
      const Bitmap& map = scene_.bitmaps[layer.bitmap];
      if (map.width != map.height)
        layer.where.fail("the sky map is not an equal-area square; convert it with pbrt's imgtool");
      if (layer.illuminance) layer.scale = layer.scale * (*layer.illuminance / illuminance_of(map));
    }
    RenderSetup setup{sum_sky(description_.sky, scene_.bitmaps), description_.settings, description_.samples,
                      description_.has_lights};
    sources_.flush_warnings();
    return {std::move(scene_), std::move(setup)};
  }

 private:
  struct SharedGeometry {
    const Shape* first;
    std::size_t uses = 0;  // that are still to come
    Primitive mesh;
  };

  // All that decides a material.
  struct Finish {
    const Appearance* appearance;
    std::array<double, 2> lengths{1, 1};
    double emission_scale = 1;
    bool has_color_in_vertices = false;

    auto operator<=>(const Finish&) const = default;
  };

  // A right-handed camera has its right at cross(forward, up), which is -X here.
  static bool is_left_handed(const Projection& projection) { return determinant(projection.to_world) > 0; }

  // Whether its material does, so that it cannot share a mesh.
  static bool depends_on_size(const Shape& shape) {
    return shape.power > 0 || !shape.appearance->heights.is_constant();
  }

  // Those whose surface is nearer to the first camera than a quarter of their radius. Each becomes a mesh of its own.
  void refine_near_spheres() {
    std::size_t count = 0;
    for (Shape& shape : description_.shapes) {
      if (description_.cameras.empty() || !shape.geometry.key.starts_with("sphere ")) continue;
      const Double3 eye = map_point(inverse(shape.to_world), column(description_.cameras.front().to_world, 3));
      if (!(std::abs(length(eye) - 1) < 0.25) || ++count > max_refined_spheres) continue;
      shape.geometry = edited(std::move(shape.geometry), fmt::format("refined {}", count),
                              [eye](Primitive& mesh) { refine_sphere(mesh, eye); });
    }
  }

  void make_geometry() {
    std::map<std::string_view, std::size_t> by_key;
    std::set<std::tuple<std::size_t, const Appearance*, const Shape*>> curved;
    const Shape* last_curved = nullptr;
    const auto add = [&](const Shape& shape, bool is_grouped) {
      const std::string& key = shape.geometry.key;
      const std::size_t index =
          key.empty() ? geometry_.size() : by_key.try_emplace(key, geometry_.size()).first->second;
      if (index == geometry_.size()) geometry_.push_back({&shape});
      ++geometry_[index].uses;
      indices_[&shape] = index;
      if (!shape.geometry.is_curved) return;
      curved.emplace(index, shape.appearance, is_grouped || depends_on_size(shape) ? &shape : nullptr);
      last_curved = &shape;
    };
    for (const Shape& shape : description_.shapes) add(shape, false);
    for (const ShapeGroup& group : description_.groups) {
      for (const Shape& shape : group.shapes) add(shape, true);
    }
    if (geometry_.empty()) {
      throw Error("it has no surface that can be drawn; curves, and null surfaces that bound no medium, are left out");
    }
    const std::uint32_t segments = segments_for(curved.size());
    if (segments < finest_segments) {
      last_curved->where.check(triangle_limit, curved.size() * segments * segments);
      sources_.warn(last_curved->where,
                    fmt::format("there are {} different curved shapes, so a circle has {} segments instead of {}",
                                curved.size(), segments, finest_segments));
    }
    tbb::parallel_for(std::size_t{0}, geometry_.size(), [&](std::size_t i) {
      const Shape& shape = *geometry_[i].first;
      try {
        geometry_[i].mesh = shape.geometry.make(segments);
      } catch (const Error& error) {
        shape.where.fail(quote(shape.name) + ": " + error.what());
      }
      wind_by_normals(geometry_[i].mesh);
    });
  }

  void add_default_uvs(Primitive& mesh) const {
    split_corners(mesh);
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) mesh.uvs[0].push_back(description_.default_uvs[i % 3]);
  }

  Finish finish_of(const Shape& shape, const Primitive& mesh) const {
    const Appearance& appearance = *shape.appearance;
    Finish finish{&appearance};
    if (!appearance.heights.is_constant()) {
      const auto [u, v] = uv_lengths(mesh, shape.to_world);
      // Each ratio of the two needs a normal map of its own, so it is rounded further.
      const double stretch = std::exp2(std::round(4 * std::log2(v / u)) / 4);
      finish.lengths = {rounded(u), rounded(u) * stretch};
    }
    if (shape.power > 0) {
      const double parts = shape.geometry.is_curved ? 1 : static_cast<double>(mesh.triangles.size());
      const double area = surface_area(mesh, shape.to_world) * (appearance.emits_both_ways ? 2 : 1);
      if (area > 0) finish.emission_scale = shape.power * parts / (std::numbers::pi * area);
    }
    return finish;
  }

  std::uint32_t material_of(const Shape& shape, const Finish& finish) {
    const auto [entry, added] = materials_.try_emplace(finish, scene_.materials.size());
    if (!added) return entry->second;
    Appearance appearance = *finish.appearance;
    appearance.emission = appearance.emission * finish.emission_scale;
    if (finish.has_color_in_vertices) appearance.color = 1;
    try {
      scene_.materials.push_back(to_material(appearance, finish.lengths, baker_));
    } catch (const Error& error) {
      shape.where.fail(error.what());
    }
    return entry->second;
  }

  // Returns whether the vertices now hold the whole colour.
  bool apply_attribute(const Shape& shape, Primitive& mesh) {
    const Appearance& appearance = *shape.appearance;
    for (const Pattern& other : appearance.other_patterns()) {
      if (!other.attribute().empty()) sources_.warn(shape.where, "a mesh attribute counts as 1, except in a colour");
    }
    const std::string name = appearance.color.attribute();
    if (name.empty()) {
      mesh.colors = std::vector<Float4>();
    } else if (mesh.colors.empty()) {
      sources_.warn(shape.where, fmt::format("the mesh has no attribute {}, which counts as 1", quote(name)));
    }
    return !mesh.colors.empty() && baker_.apply_to_vertices(appearance.color, mesh.colors);
  }

  Primitive primitive_of(const Shape& shape) {
    SharedGeometry& shared = geometry_[indices_[&shape]];
    shape.where.check(triangle_limit, triangles_ += shared.mesh.triangles.size());
    Primitive mesh;
    if (--shared.uses == 0) {
      mesh = std::move(shared.mesh);
    } else {
      mesh = shared.mesh;
    }
    const Appearance& appearance = *shape.appearance;
    if (mesh.uvs[0].empty() && appearance.needs_coordinates()) add_default_uvs(mesh);
    Finish finish = finish_of(shape, mesh);
    finish.has_color_in_vertices = apply_attribute(shape, mesh);
    mesh.material = material_of(shape, finish);
    if (shape.is_reversed != appearance.is_inside_out()) {
      flip_winding(mesh);
      for (Float3& normal : mesh.normals) normal = narrow(widen(normal) * -1);
    }
    if (appearance.normals) add_right_handed_tangents(mesh, shape.to_world);
    return mesh;
  }

  void add_shape(const Shape& shape) {
    const std::size_t index = indices_[&shape];
    const std::tuple key(index, shape.appearance, shape.is_reversed, determinant(shape.to_world) < 0,
                         depends_on_size(shape) ? &shape : nullptr);
    const auto [entry, added] = meshes_.try_emplace(key, scene_.meshes.size());
    if (added) {
      scene_.meshes.emplace_back(shape.name).primitives.push_back(primitive_of(shape));
    } else {
      --geometry_[index].uses;
    }
    scene_.instances.push_back({entry->second, shape.to_world});
  }

  void add_group(const ShapeGroup& group) {
    Mesh mesh{group.name};
    for (const Shape& shape : group.shapes) {
      transform_primitive(mesh.primitives.emplace_back(primitive_of(shape)), shape.to_world);
    }
    const auto index = static_cast<std::uint32_t>(scene_.meshes.size());
    const bool has_tangents =
        std::ranges::any_of(mesh.primitives, [](const Primitive& part) { return !part.tangents.empty(); });
    bool needs_mirrored = false;
    for (const Transform& placement : group.placements) {
      const bool is_mirrored = has_tangents && determinant(placement) < 0;
      scene_.instances.push_back({is_mirrored ? index + 1 : index, placement});
      needs_mirrored |= is_mirrored;
    }
    scene_.meshes.push_back(std::move(mesh));
    if (!needs_mirrored) return;

    // Its tangents must stay right-handed under a mirroring placement too.
    Mesh mirrored = scene_.meshes.back();
    for (Primitive& part : mirrored.primitives) {
      for (Float4& tangent : part.tangents) tangent[3] = -tangent[3];
    }
    scene_.meshes.push_back(std::move(mirrored));
  }

  void mirror() {
    const Transform flip = scaling_by({-1, 1, 1});
    for (Instance& instance : scene_.instances) instance.to_world = flip * instance.to_world;
    for (Projection& projection : description_.cameras) projection.to_world = flip * projection.to_world;
    for (SkyLayer& layer : description_.sky) layer.to_world = flip * layer.to_world;
    for (Medium& medium : scene_.media) {
      if (medium.box) medium.box = flip * *medium.box;
    }
    for (Light& light : scene_.lights) {
      set_position(light, map_point(flip, position_of(light)));
      light.direction[0] = -light.direction[0];
    }
  }

  Description& description_;
  Sources& sources_;
  Scene scene_;
  PatternBaker baker_;
  std::vector<SharedGeometry> geometry_;
  std::map<const Shape*, std::size_t> indices_;  // in `geometry_`
  std::map<Finish, std::uint32_t> materials_;
  std::map<std::tuple<std::size_t, const Appearance*, bool, bool, const Shape*>, std::uint32_t> meshes_;
  std::uint64_t triangles_ = 0;
};

}  // namespace

SceneFile assemble(Description description, Sources& sources) { return Assembler(description, sources).assemble(); }

}  // namespace warpath::import
