#include "host/compile/huge_triangles.h"

#include <tbb/parallel_reduce.h>

#include "host/compile/instances.h"
#include "host/compile/wide_triangle.h"

namespace warpath {
namespace {

constexpr double huge_ratio = 0x1p15;  // a ray's offset is then 1/64 of a typical edge
constexpr double wanted_ratio = 0x1p10;
constexpr double edge_per_distance = 4;
constexpr std::size_t max_copied_triangles = 1U << 16;
constexpr std::size_t max_floor_triangles = 1024;  // in an instanced mesh

// One instance of each mesh: its first, unless others are far smaller, as where one cube is both floor and furniture.
std::vector<bvh::SourceInstance> typical_instances(const CompiledGeometry& geometry) {
  std::vector<std::vector<std::pair<double, std::size_t>>> scales(geometry.meshes.size());
  const std::vector<bvh::SourceInstance> instances = all_instances(geometry);
  for (std::size_t i = 0; i < instances.size(); ++i)
    scales[instances[i].mesh].emplace_back(mean_scale(instances[i].placement), i);
  std::vector<bvh::SourceInstance> typical;
  for (auto& places : scales) {
    if (places.empty()) continue;
    const auto first = places.front();
    const auto median = places.begin() + (places.size() - 1) / 2;
    std::ranges::nth_element(places, median);
    typical.push_back(instances[(median->first * 16 < first.first ? *median : first).second]);
  }
  return typical;
}

// About a thousand, evenly spread over the stored triangles.
std::vector<WideTriangle> sample_triangles(const CompiledGeometry& geometry) {
  const std::size_t stride = geometry.triangles.size() / 1024 + 1;
  std::vector<WideTriangle> samples;
  std::size_t next = 0;
  for (const bvh::SourceInstance& instance : typical_instances(geometry)) {
    const bvh::SourceMesh& mesh = geometry.meshes[instance.mesh];
    for (; next < mesh.size(); next += stride) samples.push_back(widen(placed(mesh[next].corners, instance.placement)));
    next -= mesh.size();
  }
  return samples;
}

double longest_edge_of(const bvh::SourceMesh& mesh) {
  const auto longest_in = [&](const tbb::blocked_range<std::size_t>& range, float squared) {
    for (std::size_t i = range.begin(); i != range.end(); ++i) {
      const auto& [a, b, c] = mesh[i].corners;
      squared = max(max(squared, dot(b - a, b - a)), max(dot(c - b, c - b), dot(a - c, a - c)));
    }
    return squared;
  };
  return std::sqrt(tbb::parallel_reduce(tbb::blocked_range<std::size_t>(0, mesh.size(), 4096), 0.0F, longest_in,
                                        [](float a, float b) { return max(a, b); }));
}

// For each instance, about the length of its longest edge; 0 if it cannot be flattened.
std::vector<double> longest_instanced_edges(const CompiledGeometry& geometry) {
  std::vector<double> of_mesh(geometry.meshes.size());
  for (std::size_t mesh = 1; mesh < of_mesh.size(); ++mesh) {
    if (geometry.meshes[mesh].size() <= max_floor_triangles) of_mesh[mesh] = longest_edge_of(geometry.meshes[mesh]);
  }
  std::vector<double> edges;
  edges.reserve(geometry.instances.size());
  for (const bvh::SourceInstance& instance : geometry.instances) {
    const auto& [x, y, z] = instance.placement.to_world;
    const double stretch = std::sqrt(max(dot(x, x), max(dot(y, y), dot(z, z))));
    edges.push_back(instance.dynamic ? 0 : stretch * of_mesh[instance.mesh]);
  }
  return edges;
}

template <typename Value>
double median_of(std::span<const WideTriangle> triangles, const Value& value) {
  std::vector<double> values(triangles.size());
  std::ranges::transform(triangles, values.begin(), value);
  std::ranges::sort(values);
  return values[values.size() / 2];
}

class Splitter {
 public:
  using Corners = std::array<std::uint32_t, 3>;

  Splitter(const Refinement& refinement, const Transform& to_world)
      : shortest_(refinement.shortest_split), to_focus_(relative_to(refinement.focus, to_world)) {}

  // The weights of the corners for a new vertex, if the triangle needs one.
  std::optional<Double3> split_point(const Primitive& primitive, const Corners& corners) const {
    WideTriangle triangle{};
    for (std::size_t i = 0; i < 3; ++i) triangle[i] = map_point(to_focus_, widen(primitive.positions[corners[i]]));
    if (triangle.longest_edge() <= shortest_) return {};
    std::optional<Double3> middle;
    double longest = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      const std::size_t next = (i + 1) % 3;
      const double size = length(triangle.edge(i));
      if (size <= longest || !is_long(triangle[i], triangle[next]) ||
          !has_middle(primitive.positions[corners[i]], primitive.positions[corners[next]])) {
        continue;
      }
      longest = size;
      middle = Double3{};
      (*middle)[i] = (*middle)[next] = 0.5;
    }
    return middle ? middle : point_under_focus(triangle);
  }

  void split(Primitive& primitive, const Corners& corners, int depth = 0) const {
    constexpr int max_depth = 200;
    const std::optional<Double3> weights = depth < max_depth ? split_point(primitive, corners) : std::nullopt;
    if (!weights) return primitive.triangles.push_back(corners);
    const std::uint32_t vertex = add_vertex(primitive, corners, *weights);
    for (std::size_t i = 0; i < 3; ++i) {
      Corners part = corners;
      part[i] = vertex;
      if ((*weights)[i] > 0) split(primitive, part, depth + 1);
    }
  }

 private:
  bool is_long(const Double3& first, const Double3& second) const {
    const auto [from, to] = std::minmax(first, second);
    const Double3 along = to - from;
    const double distance = length(from + along * std::clamp(-dot(from, along) / dot(along, along), 0.0, 1.0));
    return length(along) > std::max(shortest_, edge_per_distance * distance);
  }

  // False if floats are too coarse to hold the edge's middle.
  static bool has_middle(const Float3& from, const Float3& to) {
    const Double3 middle = (widen(from) + widen(to)) * 0.5;
    return length(widen(narrow(middle)) - middle) < length(widen(to) - widen(from)) / 64;
  }

  // A triangle whose edges are all far from the focus may still pass close beneath it.
  std::optional<Double3> point_under_focus(const WideTriangle& triangle) const {
    const Double3 normal = triangle.scaled_normal();
    Double3 weights{};
    for (std::size_t i = 0; i < 3; ++i)
      weights[i] = dot(cross(triangle[(i + 1) % 3], triangle[(i + 2) % 3]), normal) / dot(normal, normal);
    const double height = std::abs(dot(triangle[0], unit(normal)));
    const bool is_inside = std::ranges::all_of(weights, [](double weight) { return weight > 0.02; });
    if (is_inside && triangle.longest_edge() > std::max(shortest_, 4 * edge_per_distance * height)) return weights;
    return {};
  }

  static std::uint32_t add_vertex(Primitive& primitive, const Corners& corners, const Double3& weights) {
    const auto append = [&]<std::size_t size>(std::vector<std::array<float, size>>& values) {
      if (values.empty()) return;
      std::array<float, size> value{};
      for (std::size_t k = 0; k < size; ++k) {
        value[k] =
            static_cast<float>(dot(weights, {values[corners[0]][k], values[corners[1]][k], values[corners[2]][k]}));
      }
      values.push_back(value);
    };
    append(primitive.positions);
    append(primitive.normals);
    append(primitive.tangents);
    append(primitive.uvs[0]);
    append(primitive.uvs[1]);
    append(primitive.colors);
    const auto is_flat = [&](std::uint32_t corner) { return primitive.normals[corner] == Float3{}; };
    if (!primitive.normals.empty() && std::ranges::any_of(corners, is_flat)) primitive.normals.back() = {};
    return static_cast<std::uint32_t>(primitive.positions.size() - 1);
  }

  double shortest_;
  Transform to_focus_;
};

}  // namespace

std::optional<Refinement> Refinement::needed_by(const CompiledGeometry& geometry) {
  const std::vector<double> instanced = longest_instanced_edges(geometry);
  double longest = longest_edge_of(geometry.meshes[0]);
  for (const double edge : instanced) longest = std::max(longest, edge);
  std::vector<WideTriangle> small = sample_triangles(geometry);
  const std::size_t samples = small.size();
  // A floor's triangles may outnumber those of what stands on it. One or two specks do not count.
  std::erase_if(small, [&](const WideTriangle& triangle) { return triangle.longest_edge() * 16 > longest; });
  if (small.size() < 3 && 8 * small.size() <= samples) return {};
  const double typical = median_of(small, &WideTriangle::longest_edge);
  if (longest <= huge_ratio * typical) return {};
  Refinement refinement{.shortest_split = wanted_ratio * typical};
  for (std::size_t axis = 0; axis < 3; ++axis)
    refinement.focus[axis] = median_of(small, [&](const WideTriangle& triangle) { return triangle[0][axis]; });
  std::size_t copied = 0;
  for (std::size_t i = 0; i < instanced.size(); ++i) {
    if (instanced[i] <= huge_ratio * typical) continue;
    copied += geometry.meshes[geometry.instances[i].mesh].size();
    if (copied <= max_copied_triangles) refinement.huge_instances.push_back(geometry.instance_ids[i] - 1);
  }
  return refinement;
}

std::optional<Primitive> Refinement::apply(const Primitive& primitive, const Transform& to_world,
                                           std::vector<std::uint32_t>& sources) const {
  const Splitter splitter(*this, to_world);
  const auto is_split = [&](const Splitter::Corners& corners) {
    return splitter.split_point(primitive, corners).has_value();
  };
  if (std::ranges::none_of(primitive.triangles, is_split)) return {};
  Primitive refined = primitive;
  refined.triangles.clear();
  for (std::uint32_t index = 0; index < primitive.triangles.size(); ++index) {
    splitter.split(refined, primitive.triangles[index]);
    sources.resize(refined.triangles.size(), index);
  }
  return refined;
}

}  // namespace warpath
