#include "host/export/geometry.h"

#include <span>

#include <fmt/format.h>

#include "host/export/color_atlas.h"
#include "host/export/ply.h"
#include "host/scene/transform.h"

namespace warpath::exporting {
namespace {

using Corners = std::array<std::uint32_t, 3>;

// Zero if the triangle has no area.
Double3 face_normal(const Primitive& mesh, const Corners& corners) {
  const Double3 origin = widen(mesh.positions[corners[0]]);
  return unit(cross(widen(mesh.positions[corners[1]]) - origin, widen(mesh.positions[corners[2]]) - origin));
}

std::uint32_t copy_vertex(const Primitive& from, std::uint32_t vertex, Primitive& to) {
  const auto copy = [&](const auto& values, auto& target) {
    if (!values.empty()) target.push_back(values[vertex]);
  };
  copy(from.positions, to.positions);
  copy(from.normals, to.normals);
  copy(from.uvs[0], to.uvs[0]);
  copy(from.colors, to.colors);
  return static_cast<std::uint32_t>(to.positions.size() - 1);
}

// Appends a copy of `source`, with only the attributes that `material` needs.
void append_transformed(const Primitive& source, const Transform& map, const ExportMaterial& material,
                        Primitive& mesh) {
  const auto first = static_cast<std::uint32_t>(mesh.positions.size());
  for (const Float3& position : source.positions) mesh.positions.push_back(narrow(map_point(map, widen(position))));
  for (const Float3& normal : source.normals) mesh.normals.push_back(narrow(map_normal(map, widen(normal))));
  if (const Texture* texture = material.primary_texture()) {
    const std::vector<Float2>& uvs = source.uvs[texture->uv_set];
    const auto& rows = texture->uv_transform;
    for (std::size_t i = 0; i < source.positions.size(); ++i) {
      const auto [u, v] = uvs.empty() ? Float2{} : uvs[i];
      mesh.uvs[0].push_back({rows[0] * u + rows[1] * v + rows[2], rows[3] * u + rows[4] * v + rows[5]});
    }
  }
  if (material.variant().vertex_colors) {
    for (Float4 color : source.colors) {
      for (std::size_t i = 0; i < 3; ++i) color[i] = std::clamp(color[i] * material.source().base_color[i], 0.0F, 1.0F);
      mesh.colors.push_back(color);
    }
  }
  const bool mirrored = determinant(map) < 0;
  for (const auto& [a, b, c] : source.triangles) {
    const Corners corners{first + a, first + (mirrored ? c : b), first + (mirrored ? b : c)};
    if (face_normal(mesh, corners) != Double3{}) mesh.triangles.push_back(corners);
  }
}

// Gives every corner a normal on its triangle's front. Returns whether any differs from the geometric normal.
bool align_normals(Primitive& mesh) {
  if (mesh.normals.empty()) return false;
  bool curved = false;
  for (Corners& corners : mesh.triangles) {
    const Double3 face = face_normal(mesh, corners);
    const auto normal = [&](std::uint32_t vertex) { return widen(mesh.normals[vertex]); };
    const bool flat = std::ranges::any_of(corners, [&](std::uint32_t vertex) { return normal(vertex) == Double3{}; });
    const bool reversed = dot(normal(corners[0]) + normal(corners[1]) + normal(corners[2]), face) < 0;
    for (std::uint32_t& vertex : corners) {
      if (flat || reversed) {
        vertex = copy_vertex(mesh, vertex, mesh);
        mesh.normals[vertex] = narrow(flat ? face : normal(vertex) * -1);
      }
      curved = curved || length(normal(vertex) - face) > 1e-3;
    }
  }
  // The replaced vertices stay in the file, where a zero normal would be an error.
  std::ranges::replace(mesh.normals, Float3{}, Float3{0, 0, 1});
  return curved;
}

// The same triangles facing the other way, offset by just enough that rays can tell the two apart.
Primitive back_faces_of(const Primitive& mesh) {
  Primitive back;
  for (const Corners& corners : mesh.triangles) {
    double size = 0;
    for (const std::uint32_t vertex : corners) size = std::max(size, length(widen(mesh.positions[vertex])));
    const Double3 shift = face_normal(mesh, corners) * (-2e-5 * size);
    const Corners copies{copy_vertex(mesh, corners[2], back), copy_vertex(mesh, corners[1], back),
                         copy_vertex(mesh, corners[0], back)};
    for (const std::uint32_t vertex : copies) back.positions[vertex] = narrow(widen(back.positions[vertex]) + shift);
    back.triangles.push_back(copies);
  }
  return back;
}

// Seen from the front, an image that is not mirrored has its v running down, so the corners run clockwise in it.
bool has_mirrored_image(const Primitive& mesh, const Corners& corners) {
  const Float2& a = mesh.uvs[0][corners[0]];
  const Float2& b = mesh.uvs[0][corners[1]];
  const Float2& c = mesh.uvs[0][corners[2]];
  return (b[0] - a[0]) * (c[1] - a[1]) > (c[0] - a[0]) * (b[1] - a[1]);
}

class GeometryWriter {
 public:
  GeometryWriter(const Scene& scene, ExportFolder& folder) : scene_(scene), folder_(folder) {}

  Geometry write() && {
    std::vector<std::vector<Transform>> placements(scene_.meshes.size());
    for (const Instance& instance : scene_.instances) {
      placements[instance.mesh].push_back(relative_to(scene_.origin, instance.to_world));
    }
    for (std::size_t i = 0; i < placements.size(); ++i) {
      const Mesh& mesh = scene_.meshes[i];
      Group group{.id = fmt::format("mesh-{}-{}", i, slug(mesh.name)), .placements = std::move(placements[i])};
      if (group.placements.empty()) continue;
      for (const Primitive& primitive : mesh.primitives) add_primitive(mesh.name, primitive, group);
      if (!group.shapes.empty()) geometry_.groups.push_back(std::move(group));
    }
    return std::move(geometry_);
  }

 private:
  bool for_mitsuba() const { return folder_.peer() == Peer::mitsuba; }

  ExportMaterial material_of(const Primitive& primitive) const {
    const ExportMaterial plain(scene_, {primitive.material}, folder_);
    const Material& source = plain.source();
    if (has_transparent_vertices(primitive, source)) plain.warn("the alpha of vertex colours is left out");
    if (!has_tinted_vertices(primitive)) return plain;
    if (for_mitsuba() && !source.base_color_texture && !source.unlit && !plain.transmits()) {
      return {scene_, {.material = primitive.material, .vertex_colors = true}, folder_};
    }
    plain.warn("vertex colours are left out");
    return plain;
  }

  void add_primitive(const std::string& name, const Primitive& primitive, Group& group) {
    const ExportMaterial material = material_of(primitive);
    // A mirrored instance would need the other variant of its normal map.
    const auto mirrors = [](const Transform& map) { return determinant(map) < 0; };
    const bool shared = group.placements.size() > 1 && !material.emits() &&
                        !(material.has_normal_map() && std::ranges::any_of(group.placements, mirrors));
    const Transform identity;
    Primitive mesh;
    for (const Transform& map : shared ? std::span(&identity, 1) : group.placements)
      append_transformed(primitive, map, material, mesh);

    const bool curved = align_normals(mesh);
    // Both peers would emit light around an emitter's shading normal, not its geometric one.
    if (!curved || material.emits()) mesh.normals.clear();
    if (curved && !material.source().unlit && !material.source().null_surface) {
      material.warn(material.emits() ? "emitters are shaded flat"
                                     : "smooth normals are treated differently where light or the view grazes a facet");
    }

    std::vector<Shape>& shapes = shared ? group.shapes : geometry_.shapes;
    if (for_mitsuba() && material.emits_both_ways()) {
      if (material.transmits() || material.has_opacity()) {
        material.warn("a two-sided emitter that transmits light emits only from its front");
      } else {
        material.warn("a two-sided emitter becomes two surfaces, back to back");
        add_shapes(name, back_faces_of(mesh), material, shapes);
      }
    }
    add_shapes(name, std::move(mesh), material, shapes);
  }

  // Neither peer reads tangents. Each takes the bitangent for cross(normal, tangent), also where the image is mirrored.
  void add_shapes(const std::string& name, Primitive mesh, const ExportMaterial& material, std::vector<Shape>& shapes) {
    std::array<std::vector<Corners>, 2> sides;
    for (const Corners& corners : mesh.triangles) {
      sides[material.has_normal_map() && has_mirrored_image(mesh, corners) ? 1 : 0].push_back(corners);
    }
    if (!for_mitsuba()) {
      for (Float2& uv : mesh.uvs[0]) uv[1] = 1 - uv[1];
    }
    for (const bool mirrored : {false, true}) {
      mesh.triangles = std::move(sides[mirrored ? 1 : 0]);
      if (mesh.triangles.empty()) continue;
      MaterialVariant variant = material.variant();
      variant.mirrored = mirrored;
      geometry_.materials.try_emplace(variant, scene_, variant, folder_);
      shapes.push_back({folder_.add_mesh(name, encode_ply(mesh)), variant, !mesh.normals.empty()});
    }
  }

  const Scene& scene_;
  ExportFolder& folder_;
  Geometry geometry_;
};

}  // namespace

Geometry write_geometry(const Scene& scene, ExportFolder& folder) { return GeometryWriter(scene, folder).write(); }

}  // namespace warpath::exporting
