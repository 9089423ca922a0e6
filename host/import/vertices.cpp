#include "host/import/vertices.h"

#include <atomic>
#include <mutex>

#include <meshoptimizer.h>

#include "host/import/parallel.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

template <typename Value>
void select(std::vector<Value>& values, std::span<const std::uint32_t> sources) {
  if (values.empty()) return;
  std::vector<Value> selected = make_array<Value>(sources.size());
  for_each_block(sources.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) selected[i] = values[sources[i]];
  });
  values = std::move(selected);
}

void transform_vertex(Primitive& primitive, std::size_t vertex, const Transform& map) {
  primitive.positions[vertex] = narrow(map_point(map, widen(primitive.positions[vertex])));
  if (!primitive.normals.empty()) primitive.normals[vertex] = narrow(map_normal(map, widen(primitive.normals[vertex])));
  if (primitive.tangents.empty()) return;
  Float4& tangent = primitive.tangents[vertex];
  const Float3 moved = narrow(unit(map_vector(map, widen(tangent))));
  tangent = {moved[0], moved[1], moved[2], determinant(map) < 0 ? -tangent[3] : tangent[3]};
}

std::vector<std::uint32_t> renumber_by_sorting(std::vector<Triangle>& triangles) {
  std::vector<std::uint32_t> sources;
  sources.reserve(3 * triangles.size());
  for (const Triangle& triangle : triangles) sources.insert(sources.end(), triangle.begin(), triangle.end());
  std::ranges::sort(sources);
  sources.erase(std::ranges::unique(sources).begin(), sources.end());
  for (Triangle& triangle : triangles) {
    for (std::uint32_t& vertex : triangle) vertex = std::ranges::lower_bound(sources, vertex) - sources.begin();
  }
  return sources;
}

}  // namespace

VertexSpan span_of(std::span<const Triangle> triangles) {
  VertexSpan all;
  std::mutex mutex;
  for_each_block(triangles.size(), [&](std::size_t first, std::size_t end) {
    VertexSpan own;
    for (const auto& [a, b, c] : triangles.subspan(first, end - first)) {
      own = {std::min({own.first, a, b, c}), std::max({own.last, a, b, c})};
    }
    const std::scoped_lock lock(mutex);
    all = {std::min(all.first, own.first), std::max(all.last, own.last)};
  });
  return all;
}

std::vector<std::uint32_t> renumber_vertices(std::vector<Triangle>& triangles) {
  if (triangles.empty()) return {};
  // Primitives often each use a small part of one long array, so the time must not depend on that array's length.
  const VertexSpan span = span_of(triangles);
  if (span.last - span.first > 64 * triangles.size()) return renumber_by_sorting(triangles);
  auto table = make_array<std::uint32_t>(std::size_t{span.last} - span.first + 1);
  for_each_item(triangles, [&](const Triangle& triangle) {
    for (const std::uint32_t vertex : triangle) {
      std::atomic_ref(table[vertex - span.first]).store(1, std::memory_order_relaxed);
    }
  });
  auto sources = make_array<std::uint32_t>(std::ranges::count(table, 1));
  for (std::size_t i = 0, next = 0; i < table.size(); ++i) {
    if (table[i] == 0) continue;
    table[i] = next;
    sources[next++] = span.first + i;
  }
  if (sources.size() == std::size_t{span.last} + 1) return sources;
  for_each_item(triangles, [&](Triangle& triangle) {
    for (std::uint32_t& vertex : triangle) vertex = table[vertex - span.first];
  });
  return sources;
}

void select_vertices(Primitive& primitive, std::span<const std::uint32_t> sources) {
  select(primitive.positions, sources);
  select(primitive.normals, sources);
  select(primitive.tangents, sources);
  select(primitive.colors, sources);
  for (auto& set : primitive.uvs) select(set, sources);
}

void join_equal_vertices(Primitive& primitive) {
  std::vector<meshopt_Stream> streams;
  const auto add = [&](const auto& values) {
    if (!values.empty()) streams.push_back({values.data(), sizeof values[0], sizeof values[0]});
  };
  add(primitive.positions);
  add(primitive.normals);
  add(primitive.uvs[0]);
  add(primitive.uvs[1]);
  add(primitive.colors);
  std::vector<std::uint32_t> remap(primitive.positions.size());
  std::vector<std::uint32_t> sources(meshopt_generateVertexRemapMulti(remap.data(), nullptr, remap.size(), remap.size(),
                                                                      streams.data(), streams.size()));
  for (std::uint32_t vertex = 0; vertex < remap.size(); ++vertex) sources[remap[vertex]] = vertex;
  for (Triangle& triangle : primitive.triangles) {
    for (std::uint32_t& vertex : triangle) vertex = remap[vertex];
  }
  select_vertices(primitive, sources);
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

void flip_winding(Primitive& primitive) {
  for (Triangle& triangle : primitive.triangles) std::swap(triangle[1], triangle[2]);
}

void apply_skin(Primitive& primitive, std::span<const JointBlend> blends) {
  bool mirrored = true;
  for (std::size_t vertex = 0; vertex < blends.size(); ++vertex) {
    const Transform map = blends[vertex].mean();
    transform_vertex(primitive, vertex, map);
    mirrored = mirrored && determinant(map) < 0;
  }
  if (mirrored) flip_winding(primitive);
}

void transform_primitive(Primitive& primitive, const Transform& map) {
  for (std::size_t vertex = 0; vertex < primitive.positions.size(); ++vertex) transform_vertex(primitive, vertex, map);
  if (determinant(map) < 0) flip_winding(primitive);
}

}  // namespace warpath::import
