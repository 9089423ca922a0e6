#include "host/compile/huge_triangles.h"

#include <tbb/parallel_reduce.h>

#include "host/compile/instances.h"
#include "host/compile/wide_triangle.h"

namespace warpath {
namespace {

constexpr double huge_ratio = 0x1p15;  // a ray's offset is then 1/64 of a typical edge
constexpr double wanted_ratio = 0x1p10;
constexpr double edge_per_distance = 4;

// About a thousand, evenly spread over the stored triangles, each as its mesh's first instance places it.
std::vector<WideTriangle> sample_triangles(const CompiledGeometry& geometry) {
  const std::size_t stride = geometry.triangles.size() / 1024 + 1;
  std::vector<bool> is_sampled(geometry.meshes.size());
  std::vector<WideTriangle> samples;
  std::size_t next = 0;
  for (const bvh::SourceInstance& instance : all_instances(geometry)) {
    if (is_sampled[instance.mesh]) continue;
    is_sampled[instance.mesh] = true;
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
  const double longest = longest_edge_of(geometry.meshes[0]);
  std::vector<WideTriangle> small = sample_triangles(geometry);
  const std::size_t samples = small.size();
  // The few triangles of a floor may outnumber those of what stands on it.
  std::erase_if(small, [&](const WideTriangle& triangle) { return triangle.longest_edge() * 16 > longest; });
  if (8 * small.size() <= samples) return {};
  const double typical = median_of(small, &WideTriangle::longest_edge);
  if (longest <= huge_ratio * typical) return {};
  Refinement refinement{.shortest_split = wanted_ratio * typical};
  for (std::size_t axis = 0; axis < 3; ++axis)
    refinement.focus[axis] = median_of(small, [&](const WideTriangle& triangle) { return triangle[0][axis]; });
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
