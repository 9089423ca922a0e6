#include "host/import/description/shapes.h"

#include <numbers>

#include "host/import/assimp/triangulate.h"
#include "host/import/description/sources.h"
#include "host/import/obj/reader.h"
#include "host/import/ply/reader.h"
#include "host/import/repair/tangents.h"
#include "host/import/vertices.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

constexpr double pi = std::numbers::pi;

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

// From the first corner to the other two.
std::array<Double3, 2> edges_of(const Primitive& mesh, const Triangle& corners, const Transform& map = {}) {
  const Double3 first = widen(mesh.positions[corners[0]]);
  return {map_vector(map, widen(mesh.positions[corners[1]]) - first),
          map_vector(map, widen(mesh.positions[corners[2]]) - first)};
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
            Primitive mesh = triangulated(obj::read_polygons(read_unpacked(file).view, warnings));
            mesh.colors.clear();
            join_equal_vertices(mesh);
            return mesh;
          }};
}

void flip_v(Primitive& mesh) {
  for (Float2& uv : mesh.uvs[0]) uv[1] = 1 - uv[1];
}

void add_smooth_normals(Primitive& mesh) {
  std::vector<Double3> sums(mesh.positions.size());
  for (Triangle corners : mesh.triangles) {
    for (int turn = 0; turn < 3; ++turn) {
      const auto [a, b] = edges_of(mesh, corners);
      const Double3 normal = cross(a, b);
      const double angle = std::atan2(length(normal), dot(a, b));
      if (angle > 0) sums[corners[0]] = sums[corners[0]] + unit(normal) * angle;
      std::ranges::rotate(corners, corners.begin() + 1);
    }
  }
  mesh.normals.resize(sums.size());
  std::ranges::transform(sums, mesh.normals.begin(), [](const Double3& sum) { return narrow(unit(sum)); });
}

void split_corners(Primitive& mesh) {
  std::vector<std::uint32_t> sources;
  sources.reserve(3 * mesh.triangles.size());
  for (Triangle& corners : mesh.triangles) {
    for (std::uint32_t& vertex : corners) {
      sources.push_back(vertex);
      vertex = sources.size() - 1;
    }
  }
  select_vertices(mesh, sources);
}

void wind_by_normals(Primitive& mesh) {
  if (mesh.normals.empty()) return;
  for (Triangle& corners : mesh.triangles) {
    const auto [a, b] = edges_of(mesh, corners);
    Double3 normal{};
    for (const std::uint32_t vertex : corners) normal = normal + widen(mesh.normals[vertex]);
    if (dot(cross(a, b), normal) < 0) std::swap(corners[1], corners[2]);
  }
}

void add_right_handed_tangents(Primitive& mesh, const Transform& map) {
  // Tangents count only beside normals.
  if (mesh.normals.empty()) {
    split_corners(mesh);
    add_smooth_normals(mesh);
  }
  for (Float3& normal : mesh.normals) normal = narrow(unit(widen(normal)));
  generate_tangents(mesh, {});
  for (Float4& tangent : mesh.tangents) tangent[3] = determinant(map) < 0 ? -1 : 1;
}

double surface_area(const Primitive& mesh, const Transform& map) {
  double area = 0;
  for (const Triangle& corners : mesh.triangles) {
    const auto [a, b] = edges_of(mesh, corners, map);
    area += length(cross(a, b)) / 2;
  }
  return area;
}

// A bump's slope falls with the length, so the mean is harmonic.
std::array<double, 2> uv_lengths(const Primitive& mesh, const Transform& map) {
  double total = 0;
  std::array<double, 2> sums{};
  for (const Triangle& corners : mesh.triangles) {
    const auto [a, b] = edges_of(mesh, corners, map);
    const auto step = [&](std::size_t to, std::size_t axis) {
      return double{mesh.uvs[0][corners[to]][axis]} - mesh.uvs[0][corners[0]][axis];
    };
    const double area = length(cross(a, b));
    const double uv_area = std::abs(step(1, 0) * step(2, 1) - step(2, 0) * step(1, 1));
    if (!std::isnormal(area * uv_area)) continue;
    total += area;
    sums[0] += area * uv_area / length(a * step(2, 1) - b * step(1, 1));
    sums[1] += area * uv_area / length(a * step(2, 0) - b * step(1, 0));
  }
  if (!std::isnormal(total * sums[0] * sums[1])) return {1, 1};
  return {total / sums[0], total / sums[1]};
}

Transform scaling_by(const Double3& factors) {
  return from_columns({factors[0], 0, 0}, {0, factors[1], 0}, {0, 0, factors[2]}, {});
}

Transform rotation_by(double degrees, const Double3& axis) {
  const double cosine = std::cos(degrees * pi / 180);
  const double sine = std::sin(degrees * pi / 180);
  const auto turned = [&](const Double3& a) {
    const Double3 along = axis * dot(axis, a);
    return along + (a - along) * cosine + cross(axis, a) * sine;
  };
  return from_columns(turned({1, 0, 0}), turned({0, 1, 0}), turned({0, 0, 1}), {});
}

std::optional<Transform> looking_at(const Double3& eye, const Double3& target, const Double3& up) {
  const Double3 forward = unit(target - eye);
  const Double3 side = unit(cross(up, forward));
  if (side == Double3{}) return std::nullopt;
  return from_columns(side, cross(forward, side), forward, eye);
}

Transform frame_around(const Double3& axis) {
  const auto [x, y, z] = axis;
  const double sign = std::copysign(1.0, z);
  const double scale = -1 / (sign + z);
  const Double3 first{1 + sign * x * x * scale, sign * x * y * scale, -sign * x};
  return from_columns(first, cross(axis, first), axis, {});
}

Transform inverse(const Transform& map) {
  const double scale = 1 / determinant(map);
  return scaling_by({scale, scale, scale}) * transposed(cofactors(map)) * translation_by(column(map, 3) * -1);
}

}  // namespace warpath::import
