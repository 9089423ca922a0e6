#include "host/import/common/local_origin.h"

#include <algorithm>

#include "host/import/limits.h"
#include "host/import/parallel.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

constexpr std::size_t max_samples = 1 << 13;
constexpr double edge_tolerance = 1.0 / 256;  // of an edge's length; it turns the edge by a quarter of a degree
constexpr double distorted_share = 0.01;      // of the edges
constexpr double least_gain = 16;             // in precision

template <typename Key>
double median(const std::vector<Double3>& points, const Key& key) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), key);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// The middle of some edges, and how they fare as floats. It takes medians, because scans have stray points.
class EdgeSample {
 public:
  void add(const Double3& from, const Double3& to) {
    if (!(length(from) < max_coordinate && length(to) < max_coordinate)) return;
    const Double3 rounded_edge = widen(narrow(to)) - widen(narrow(from));
    distorted_ += length(rounded_edge - (to - from)) > edge_tolerance * length(to - from) ? 1 : 0;
    points_.push_back(from);
  }

  bool is_empty() const { return points_.empty(); }
  bool is_distorted() const { return distorted_ > distorted_share * static_cast<double>(points_.size()); }

  Double3 centre() const {
    const auto along = [&](std::size_t axis) { return median(points_, [&](const Double3& p) { return p[axis]; }); };
    return {along(0), along(1), along(2)};
  }

  double radius(const Double3& centre) const {
    return median(points_, [&](const Double3& p) { return length(p - centre); });
  }

 private:
  std::vector<Double3> points_;
  double distorted_ = 0;
};

// About `count` triangles, evenly spaced among all that the instances place.
EdgeSample sample_world(const Scene& scene, std::uint64_t count) {
  std::vector<std::vector<std::uint64_t>> ends(scene.meshes.size());  // of each mesh's primitives, in triangles
  for (std::size_t mesh = 0; mesh < ends.size(); ++mesh) {
    std::uint64_t end = 0;
    for (const Primitive& primitive : scene.meshes[mesh].primitives)
      ends[mesh].push_back(end += primitive.triangles.size());
  }
  std::uint64_t total = 0;
  for (const Instance& instance : scene.instances) total += ends[instance.mesh].back();

  EdgeSample sample;
  std::uint64_t next = 0;
  for (const Instance& instance : scene.instances) {
    const std::vector<std::uint64_t>& own = ends[instance.mesh];
    for (; next < own.back(); next += total / count + 1) {
      const auto end = std::ranges::upper_bound(own, next);
      const Primitive& primitive = scene.meshes[instance.mesh].primitives[end - own.begin()];
      const auto& corners = primitive.triangles[primitive.triangles.size() - (*end - next)];
      const auto at = [&](std::size_t i) {
        return map_point(instance.to_world, widen(primitive.positions[corners[i % 3]]));
      };
      for (std::size_t i = 0; i < 3; ++i) sample.add(at(i), at(i + 1));
    }
    next -= own.back();
  }
  return sample;
}

// No joint will move these vertices of a skinned mesh.
void shift_unweighted_vertices(Primitive& primitive, const Double3& shift) {
  for (std::size_t vertex = 0; vertex < primitive.positions.size(); ++vertex) {
    const std::size_t count = primitive.joint_weights.size() / primitive.positions.size();
    double total = 0;
    for (std::size_t i = 0; i < count; ++i) total += primitive.joint_weights[vertex * count + i].weight;
    if (total == 0) primitive.positions[vertex] = narrow(widen(primitive.positions[vertex]) + shift);
  }
}

}  // namespace

Double3 choose_local_origin(std::span<const Double3> positions, std::span<const std::uint32_t> corners) {
  EdgeSample sample;
  for (std::size_t i = 0; i + 1 < corners.size(); i += corners.size() / max_samples + 1) {
    sample.add(positions[corners[i]], positions[corners[i + 1]]);
  }
  if (!sample.is_distorted()) return {};
  const Double3 centre = sample.centre();
  return length(centre) > least_gain * sample.radius(centre) ? centre : Double3{};
}

Double3 choose_scene_origin(const Scene& scene) {
  const EdgeSample sample = sample_world(scene, max_samples / 3);
  if (sample.is_empty()) return {};
  const Double3 centre = sample.centre();
  const double radius = sample.radius(centre);
  const bool helps =
      needs_local_origin(centre, radius) || (sample.is_distorted() && length(centre) > least_gain * radius);
  return helps ? widen(narrow(centre)) : Double3{};
}

void recentre_skins(Scene& scene) {
  const auto is_skinned = [](const Mesh& mesh) { return !mesh.joints.empty(); };
  if (!scene.animation || std::ranges::none_of(scene.meshes, is_skinned)) return;
  for (AnimationNode& node : scene.animation->nodes) {
    if (!node.parent) node.matrix = relative_to(scene.origin, node.matrix);
  }
  for (Mesh& mesh : scene.meshes) {
    if (!is_skinned(mesh)) continue;
    for (Primitive& primitive : mesh.primitives) shift_unweighted_vertices(primitive, scene.origin * -1);
  }
  const Transform back = translation_by(scene.origin);
  scene.animation->to_world = scene.animation->to_world * back;
  for (Instance& instance : scene.instances) {
    if (is_skinned(scene.meshes[instance.mesh])) instance.to_world = instance.to_world * back;
  }
}

std::vector<Float3> to_local(const Double3& origin, std::span<const Double3> positions) {
  auto local = make_array<Float3>(positions.size());
  for_each_block(local.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) local[i] = narrow(positions[i] - origin);
  });
  return local;
}

// At this ratio, 10 of a float's 24 bits would go to the position.
bool needs_local_origin(const Double3& position, double size) { return length(position) > 1024 * size; }

}  // namespace warpath::import
