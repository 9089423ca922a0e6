#include "host/import/vertices.h"

#include <limits>

#include "host/import/affine.h"

namespace warpath::import {
namespace {

template <typename Value>
void select(std::vector<Value>& values, std::span<const std::uint32_t> sources) {
  if (values.empty()) return;
  std::vector<Value> selected(sources.size());
  std::ranges::transform(sources, selected.begin(), [&](std::uint32_t source) { return values[source]; });
  values = std::move(selected);
}

void move_vertex(Primitive& primitive, std::size_t vertex, const Transform& map) {
  primitive.positions[vertex] = narrow(map_point(map, widen(primitive.positions[vertex])));
  if (!primitive.normals.empty()) primitive.normals[vertex] = narrow(map_normal(map, widen(primitive.normals[vertex])));
  if (primitive.tangents.empty()) return;
  Float4& tangent = primitive.tangents[vertex];
  const Float3 moved = narrow(unit(map_vector(map, widen(tangent))));
  tangent = {moved[0], moved[1], moved[2], determinant(map) < 0 ? -tangent[3] : tangent[3]};
}

void turn_over(Primitive& primitive) {
  for (Triangle& triangle : primitive.triangles) std::swap(triangle[1], triangle[2]);
}

}  // namespace

std::vector<std::uint32_t> renumber_vertices(std::vector<Triangle>& triangles) {
  if (triangles.empty()) return {};
  // Primitives often take a small stretch each of one long array, so the table spans only that stretch.
  std::uint32_t first = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t last = 0;
  for (const auto& [a, b, c] : triangles) {
    first = std::min({first, a, b, c});
    last = std::max({last, a, b, c});
  }
  std::vector<std::uint32_t> table(std::size_t{last} - first + 1);
  for (const Triangle& triangle : triangles) {
    for (const std::uint32_t vertex : triangle) table[vertex - first] = 1;
  }
  std::vector<std::uint32_t> sources;
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (table[i] == 0) continue;
    table[i] = sources.size();
    sources.push_back(first + i);
  }
  for (Triangle& triangle : triangles) {
    for (std::uint32_t& vertex : triangle) vertex = table[vertex - first];
  }
  return sources;
}

void select_vertices(Primitive& primitive, std::span<const std::uint32_t> sources) {
  select(primitive.positions, sources);
  select(primitive.normals, sources);
  select(primitive.tangents, sources);
  select(primitive.colors, sources);
  for (auto& set : primitive.uvs) select(set, sources);
}

void JointBlend::add(const Transform& joint, double weight) {
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t i = 0; i < 4; ++i) sum_.rows[row][i] += weight * joint.rows[row][i];
  }
  weight_ += weight;
}

Transform JointBlend::mean() const {
  if (weight_ == 0) return {};
  JointBlend scaled;
  scaled.add(sum_, 1 / weight_);
  return scaled.sum_;
}

void apply_skin(Primitive& primitive, std::span<const JointBlend> blends) {
  bool mirrored = true;
  for (std::size_t vertex = 0; vertex < blends.size(); ++vertex) {
    const Transform map = blends[vertex].mean();
    move_vertex(primitive, vertex, map);
    mirrored = mirrored && determinant(map) < 0;
  }
  if (mirrored) turn_over(primitive);
}

void move_primitive(Primitive& primitive, const Transform& map) {
  for (std::size_t vertex = 0; vertex < primitive.positions.size(); ++vertex) move_vertex(primitive, vertex, map);
  if (determinant(map) < 0) turn_over(primitive);
}

}  // namespace warpath::import
