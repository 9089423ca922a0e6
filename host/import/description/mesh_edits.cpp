#include "host/import/description/mesh_edits.h"

#include "host/import/repair/tangents.h"
#include "host/import/vertices.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

// From the first corner to the other two.
std::array<Double3, 2> edges_of(const Primitive& mesh, const Triangle& corners, const Transform& map = {}) {
  const Double3 first = widen(mesh.positions[corners[0]]);
  return {map_vector(map, widen(mesh.positions[corners[1]]) - first),
          map_vector(map, widen(mesh.positions[corners[2]]) - first)};
}

}  // namespace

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

}  // namespace warpath::import
