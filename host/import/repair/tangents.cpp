#include "host/import/repair/tangents.h"

#include <meshoptimizer.h>

#include "host/import/parallel.h"
#include "host/import/vertices.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

// What corners must share for their tangents to be averaged.
struct Corner {
  Float3 position;
  Float3 normal;
  Float2 uv;
  float handedness;
};

struct SplitVertex {
  std::uint32_t vertex;
  std::uint32_t group;
};

// Gives equal items the same index in `remap`, and returns the number of distinct items.
template <typename Item>
std::size_t deduplicate(const std::vector<Item>& items, std::vector<std::uint32_t>& remap) {
  remap.resize(items.size());
  return meshopt_generateVertexRemap(remap.data(), nullptr, items.size(), items.data(), items.size(), sizeof(Item));
}

Float2 image_coordinates(const Primitive& primitive, const Texture& texture, std::uint32_t vertex) {
  if (primitive.uvs[texture.uv_set].empty()) return {};
  const auto [u, v] = primitive.uvs[texture.uv_set][vertex];
  const std::array<float, 6>& m = texture.uv_transform;
  return {m[0] * u + m[1] * v + m[2], m[3] * u + m[4] * v + m[5]};
}

// Fills the triangle's three corners, and their weighted tangents.
void compute_corners(const Primitive& primitive, const Texture& texture, const Triangle& triangle, Corner* corners,
                     Float3* weighted) {
  bool flat = primitive.normals.empty();
  for (std::size_t i = 0; i < 3; ++i) {
    corners[i].position = primitive.positions[triangle[i]];
    corners[i].uv = image_coordinates(primitive, texture, triangle[i]);
    flat = flat || primitive.normals[triangle[i]] == Float3{};
  }
  const auto edge = [&](std::size_t from, std::size_t to) {
    return widen(corners[to % 3].position) - widen(corners[from].position);
  };
  const auto step = [&](std::size_t to, std::size_t axis) {
    return double{corners[to].uv[axis]} - corners[0].uv[axis];
  };
  const double uv_area = step(1, 0) * step(2, 1) - step(2, 0) * step(1, 1);
  const Double3 right = (edge(0, 1) * step(2, 1) - edge(0, 2) * step(1, 1)) * uv_area;
  const Double3 up = (edge(0, 1) * step(2, 0) - edge(0, 2) * step(1, 0)) * uv_area;  // v runs down

  for (std::size_t i = 0; i < 3; ++i) {
    corners[i].normal = flat ? narrow(unit(cross(edge(0, 1), edge(0, 2)))) : primitive.normals[triangle[i]];
    for (float& component : corners[i].normal) component += 0.0F;  // corners are compared by bits, so -0 becomes 0
    const Double3 normal = widen(corners[i].normal);
    corners[i].handedness = dot(cross(normal, right), up) < 0 ? -1 : 1;
    const double cosine = dot(unit_across(edge(i, i + 1), normal), unit_across(edge(i, i + 2), normal));
    weighted[i] = narrow(unit_across(right, normal) * std::acos(std::clamp(cosine, -1.0, 1.0)));
  }
}

Float4 final_tangent(const Double3& sum, const Corner& corner) {
  const Double3 normal = widen(corner.normal);
  Double3 tangent = unit_across(sum, normal);
  if (tangent == Double3{})
    tangent = unit_across(std::abs(normal[0]) < 0.9 ? Double3{1, 0, 0} : Double3{0, 0, 1}, normal);
  const auto [x, y, z] = narrow(tangent);
  return {x, y, z, corner.handedness};
}

}  // namespace

void generate_tangents(Primitive& primitive, const Texture& texture) {
  const std::size_t count = 3 * primitive.triangles.size();
  std::vector<Corner> corners(count);
  std::vector<Float3> weighted(count);
  for_each_block(primitive.triangles.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      compute_corners(primitive, texture, primitive.triangles[i], &corners[3 * i], &weighted[3 * i]);
    }
  });

  std::vector<std::uint32_t> groups;
  std::vector<Double3> sums(deduplicate(corners, groups));
  std::vector<SplitVertex> splits(count);
  for (std::size_t i = 0; i < count; ++i) {
    sums[groups[i]] = sums[groups[i]] + widen(weighted[i]);
    splits[i] = {primitive.triangles[i / 3][i % 3], groups[i]};
  }

  std::vector<std::uint32_t> vertices;
  std::vector<std::uint32_t> sources(deduplicate(splits, vertices));
  std::vector<Float4> tangents(sources.size());
  for (std::size_t i = 0; i < count; ++i) {
    primitive.triangles[i / 3][i % 3] = vertices[i];
    sources[vertices[i]] = splits[i].vertex;
    if (tangents[vertices[i]][3] == 0) tangents[vertices[i]] = final_tangent(sums[groups[i]], corners[i]);
  }
  select_vertices(primitive, sources);
  primitive.tangents = std::move(tangents);
}

}  // namespace warpath::import
