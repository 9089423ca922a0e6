#include "host/import/vertices.h"

#include <atomic>
#include <mutex>
#include <unordered_map>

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

std::span<const JointWeight> weights_of(const Primitive& primitive, std::size_t vertex) {
  const std::size_t count = primitive.joint_weights.size() / primitive.positions.size();
  return std::span(primitive.joint_weights).subspan(vertex * count, count);
}

// Vertices get the same number if their joint weights and morph offsets have the same bits. Empty if there are none.
std::vector<std::uint32_t> number_by_deformers(const Primitive& primitive) {
  if (primitive.joint_weights.empty() && primitive.morph_targets.empty()) return {};
  std::unordered_map<std::string, std::uint32_t> numbers;
  std::vector<std::uint32_t> all(primitive.positions.size());
  for (std::size_t vertex = 0; vertex < all.size(); ++vertex) {
    const std::span<const JointWeight> weights = weights_of(primitive, vertex);
    std::string bytes(reinterpret_cast<const char*>(weights.data()), weights.size_bytes());
    for (const MorphTarget& target : primitive.morph_targets) {
      for (const auto* offsets : {&target.positions, &target.normals, &target.tangents}) {
        if (!offsets->empty()) bytes.append(reinterpret_cast<const char*>(&(*offsets)[vertex]), sizeof(Float3));
      }
    }
    all[vertex] = numbers.try_emplace(std::move(bytes), numbers.size()).first->second;
  }
  return all;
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
  if (!primitive.joint_weights.empty()) {
    std::vector<JointWeight> selected;
    for (const std::uint32_t source : sources)
      std::ranges::copy(weights_of(primitive, source), std::back_inserter(selected));
    primitive.joint_weights = std::move(selected);
  }
  for (MorphTarget& target : primitive.morph_targets) {
    for (auto* offsets : {&target.positions, &target.normals, &target.tangents}) select(*offsets, sources);
  }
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
  const std::vector<std::uint32_t> deformers = number_by_deformers(primitive);
  add(deformers);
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

std::vector<JointBlend> blend_joints(const Primitive& primitive, std::span<const Transform> joints) {
  std::vector<JointBlend> blends(primitive.positions.size());
  for (std::size_t vertex = 0; vertex < blends.size(); ++vertex) {
    for (const auto& [joint, weight] : weights_of(primitive, vertex)) {
      if (weight != 0) blends[vertex].add(joints[joint], weight);
    }
  }
  return blends;
}

bool is_mirrored(std::span<const JointBlend> blends) {
  return std::ranges::all_of(blends, [](const JointBlend& blend) { return determinant(blend.mean()) < 0; });
}

void flip_winding(Primitive& primitive) {
  for (Triangle& triangle : primitive.triangles) std::swap(triangle[1], triangle[2]);
}

void apply_skin(Primitive& primitive, std::span<const JointBlend> blends) {
  for (std::size_t vertex = 0; vertex < blends.size(); ++vertex)
    transform_vertex(primitive, vertex, blends[vertex].mean());
  if (is_mirrored(blends)) flip_winding(primitive);
}

void transform_primitive(Primitive& primitive, const Transform& map) {
  for (std::size_t vertex = 0; vertex < primitive.positions.size(); ++vertex) transform_vertex(primitive, vertex, map);
  if (determinant(map) < 0) flip_winding(primitive);
}

}  // namespace warpath::import
