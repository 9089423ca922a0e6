#include "host/import/description/shapes.h"

#include <numbers>

#include <meshoptimizer.h>

#include "host/import/assimp/triangulate.h"
#include "host/import/description/sources.h"
#include "host/import/description/transforms.h"
#include "host/import/obj/obj_file.h"
#include "host/import/ply/reader.h"
#include "host/import/vertices.h"

namespace warpath::import {
namespace {

using std::numbers::pi;

void add_square(Primitive& mesh, const Double3& center, const Double3& normal, const Double3& u, const Double3& v) {
  const auto first = static_cast<std::uint32_t>(mesh.positions.size());
  for (const Float2 uv : {Float2{0, 0}, Float2{1, 0}, Float2{1, 1}, Float2{0, 1}}) {
    mesh.positions.push_back(narrow(center + u * (2 * uv[0] - 1) + v * (2 * uv[1] - 1)));
    mesh.normals.push_back(narrow(normal));
    mesh.uvs[0].push_back(uv);
  }
  mesh.triangles.push_back({first, first + 1, first + 2});
  mesh.triangles.push_back({first, first + 2, first + 3});
}

// A point of a profile and its normal, in the plane y = 0.
struct Ring {
  Double3 position, normal;
};

// Turns ring_at(v), for v from 0 to 1, around the Z axis.
Primitive revolve(std::uint32_t segments, double turn, std::uint32_t bands,
                  const std::function<Ring(double)>& ring_at) {
  turn = std::clamp(turn, 0.0, 1.0);
  const auto columns = std::max(static_cast<std::uint32_t>(std::ceil(segments * turn)), 1U);
  Primitive mesh;
  for (std::uint32_t row = 0; row <= bands; ++row) {
    const double v = static_cast<double>(row) / bands;
    const Ring ring = ring_at(v);
    for (std::uint32_t column = 0; column <= columns; ++column) {
      const double u = static_cast<double>(column) / columns;
      // The seam of a full turn must have the same bits on both sides.
      const Transform spin = rotation_by(u * turn < 1 ? 360 * u * turn : 0, {0, 0, 1});
      mesh.positions.push_back(narrow(map_point(spin, ring.position)));
      mesh.normals.push_back(narrow(map_vector(spin, ring.normal)));
      mesh.uvs[0].push_back({static_cast<float>(u), static_cast<float>(v)});
    }
  }
  for (std::uint32_t row = 0; row < bands; ++row) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      const std::uint32_t a = row * (columns + 1) + column;
      const std::uint32_t b = a + columns + 1;
      if (mesh.positions[b] != mesh.positions[b + 1]) mesh.triangles.push_back({a, b, b + 1});
      if (mesh.positions[a] != mesh.positions[a + 1]) mesh.triangles.push_back({a, b + 1, a + 1});
    }
  }
  return mesh;
}

Primitive triangulated(Model model) {
  assimp::triangulate(model.parts);
  Primitive mesh = std::move(model.parts[0].vertices);
  for (Float3& position : mesh.positions) position = narrow(widen(position) + model.origin);
  std::ranges::replace(mesh.colors, no_color, Float4{1, 1, 1, 1});
  for (Float4& color : mesh.colors) color[3] = 1;
  return mesh;
}

Model polygons_of(const obj::ObjFile& file) {
  Model model{"", std::vector<PolygonMesh>(1)};
  PolygonMesh& part = model.parts[0];
  std::vector<obj::Corner> corners;
  for (const obj::FaceGroup& group : file.groups) {
    corners.insert(corners.end(), group.corners.begin(), group.corners.end());
    part.face_sizes.insert(part.face_sizes.end(), group.face_sizes.begin(), group.face_sizes.end());
  }
  const std::size_t count = corners.size();
  part.corners.resize(count);
  std::vector<obj::Corner> vertices(
      meshopt_generateVertexRemap(part.corners.data(), nullptr, count, corners.data(), count, sizeof(obj::Corner)));
  for (std::size_t i = 0; i < count; ++i) vertices[part.corners[i]] = corners[i];

  const bool has_normals = std::ranges::any_of(vertices, &obj::Corner::normal);
  const bool has_uvs = std::ranges::any_of(vertices, &obj::Corner::uv);
  for (const obj::Corner& vertex : vertices) {
    part.vertices.positions.push_back(narrow(file.positions[vertex.position - 1]));
    if (has_normals) part.vertices.normals.push_back(vertex.normal > 0 ? file.normals[vertex.normal - 1] : Float3{});
    const auto [u, v] = vertex.uv > 0 ? file.uvs[vertex.uv - 1] : Float2{};
    if (has_uvs) part.vertices.uvs[0].push_back({u, 1 - v});
  }
  return model;
}

}  // namespace

Geometry rectangle() {
  return {"rectangle", [](std::uint32_t) {
            Primitive mesh;
            add_square(mesh, {}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0});
            return mesh;
          }};
}

Geometry cube() {
  return {"cube", [](std::uint32_t) {
            Primitive mesh;
            const auto add = [&](const Double3& side, const Double3& u) {
              add_square(mesh, side, side, u, cross(u, side));
            };
            add({1, 0, 0}, {0, 1, 0});
            add({-1, 0, 0}, {0, 1, 0});
            add({0, 1, 0}, {-1, 0, 0});
            add({0, -1, 0}, {0, 0, 1});
            add({0, 0, 1}, {0, 1, 0});
            add({0, 0, -1}, {0, -1, 0});
            return mesh;
          }};
}

Geometry sphere(double lowest_z, double highest_z, double turn) {
  const auto ring_at = [=](double v) {
    const auto angle_of = [](double z) { return std::acos(std::clamp(z, -1.0, 1.0)); };
    const double angle = std::lerp(angle_of(highest_z), angle_of(lowest_z), v);
    const Double3 point{angle < pi ? std::sin(angle) : 0, 0, std::cos(angle)};
    return Ring{point, point};
  };
  return {fmt::format("sphere {} {} {}", lowest_z, highest_z, turn),
          [=](std::uint32_t segments) { return revolve(segments, turn, segments / 2, ring_at); }, true};
}

// Several bands, because u is far from linear over a triangle that reaches the centre.
Geometry disk(double inner_radius, double turn) {
  const auto ring_at = [=](double v) { return Ring{{std::lerp(inner_radius, 1.0, v), 0, 0}, {0, 0, 1}}; };
  return {fmt::format("disk {} {}", inner_radius, turn),
          [=](std::uint32_t segments) { return revolve(segments, turn, segments / 16, ring_at); }, true};
}

Geometry cylinder(double first_z, double last_z, double turn) {
  const auto ring_at = [=](double v) { return Ring{{1, 0, std::lerp(first_z, last_z, v)}, {1, 0, 0}}; };
  return {fmt::format("cylinder {} {} {}", first_z, last_z, turn),
          [=](std::uint32_t segments) { return revolve(segments, turn, 1, ring_at); }, true};
}

Geometry edited(Geometry geometry, const std::string& edit_key, std::function<void(Primitive&)> edit) {
  if (!geometry.key.empty()) geometry.key = edit_key + ' ' + geometry.key;
  geometry.make = [make = std::move(geometry.make), edit = std::move(edit)](std::uint32_t segments) {
    Primitive mesh = make(segments);
    edit(mesh);
    return mesh;
  };
  return geometry;
}

Geometry ply_mesh(const std::filesystem::path& file, const std::string& attribute, Warnings& warnings) {
  return {fmt::format("ply {} {}", attribute, file.string()), [file, attribute, &warnings](std::uint32_t) {
            return triangulated(ply::read_polygons(read_unpacked(file).view, attribute, warnings));
          }};
}

Geometry obj_mesh(const std::filesystem::path& file, Warnings& warnings) {
  return {"obj " + file.string(), [file, &warnings](std::uint32_t) {
            Primitive mesh = triangulated(polygons_of(obj::parse_obj(read_unpacked(file).view, warnings)));
            if (!mesh.normals.empty()) join_equal_vertices(mesh);
            return mesh;
          }};
}

}  // namespace warpath::import
