#include "host/compile/decals.h"

#include <tbb/combinable.h>
#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>

#include "host/compile/for_each_index.h"
#include "host/compile/instances.h"
#include "host/compile/wide_triangle.h"

namespace warpath {
namespace {

// Half of coincidence_gap(), relative to the largest coordinate.
constexpr float tolerance = 0x1p-19F;

struct PlacedTriangle {
  Triangle corners;
  std::uint32_t id;
  int rank;
};

bool overlap_in_one_plane(const WideTriangle& first, const WideTriangle& second) {
  const double margin = tolerance * std::max(first.magnitude(), second.magnitude());
  const bool first_is_larger = length(first.scaled_normal()) > length(second.scaled_normal());
  const WideTriangle& larger = first_is_larger ? first : second;
  const Double3 normal = unit(larger.scaled_normal());
  for (const Double3& corner : first_is_larger ? second : first) {
    if (std::abs(dot(corner - larger[0], normal)) > margin) return false;
  }
  for (std::size_t edge = 0; edge < 6; ++edge) {
    const Double3 axis = unit(cross(normal, (edge < 3 ? first : second).edge(edge % 3)));
    const auto span = [&](const WideTriangle& t) {
      return std::minmax({dot(t[0], axis), dot(t[1], axis), dot(t[2], axis)});
    };
    if (std::min(span(first).second, span(second).second) - std::max(span(first).first, span(second).first) <= margin)
      return false;
  }
  return true;
}

// A balanced tree of boxes. The children of node n are 2n and 2n + 1, and each has half of its triangles.
class BoxTree {
 public:
  explicit BoxTree(std::vector<PlacedTriangle> triangles)
      : triangles_(std::move(triangles)), boxes_(triangles_.size() + 1) {
    build(1, 0, triangles_.size());
  }

  // Visits at least those that meet both the box and the plane of `wall`.
  template <typename Visit>
  void search(const Triangle& wall, const Visit& visit) const {
    const Vec3 normal = accurate_cross(wall.b - wall.a, wall.c - wall.a);
    const Box box = box_of(wall);
    const float margin = 4 * tolerance * max_component(max(abs(box.lower), abs(box.upper)));
    const auto meets = [&](const Box& other) {
      return intersect(widened_by(box, margin), other) &&
             fabsf(dot(other.center() - wall.a, normal)) <= dot(other.extent() * 0.5F + splat(margin), abs(normal));
    };
    search(1, 0, triangles_.size(), meets, visit);
  }

 private:
  static constexpr std::size_t leaf_size = 4;

  void build(std::size_t node, std::size_t first, std::size_t end) {
    const std::size_t middle = (first + end) / 2;
    Box box;
    for (std::size_t i = first; i < end; ++i) box.grow(box_of(triangles_[i].corners));
    boxes_[node] = widened_by(box, tolerance * max_component(max(abs(box.lower), abs(box.upper))));
    if (end - first <= leaf_size) return;
    const Vec3 extent = box.extent();
    const int axis = extent.x == max_component(extent) ? 0 : extent.y >= extent.z ? 1 : 2;
    const auto start = triangles_.begin();
    std::ranges::nth_element(start + first, start + middle, start + end, {},
                             [&](const PlacedTriangle& triangle) { return triangle.corners.a[axis]; });
    tbb::parallel_invoke([&] { build(2 * node, first, middle); }, [&] { build(2 * node + 1, middle, end); });
  }

  template <typename Meets, typename Visit>
  void search(std::size_t node, std::size_t first, std::size_t end, const Meets& meets, const Visit& visit) const {
    const std::size_t middle = (first + end) / 2;
    if (!meets(boxes_[node])) return;
    if (end - first <= leaf_size) {
      for (std::size_t i = first; i < end; ++i) visit(triangles_[i]);
    } else {
      search(2 * node, first, middle, meets, visit);
      search(2 * node + 1, middle, end, meets, visit);
    }
  }

  std::vector<PlacedTriangle> triangles_;
  std::vector<Box> boxes_;
};

// The placed triangles of at least that alpha rank; none if there are too many.
std::vector<PlacedTriangle> list_of_rank(int least, const CompiledGeometry& geometry,
                                         std::span<const bvh::SourceInstance> instances,
                                         std::span<const MaterialRecord> materials) {
  std::vector<std::vector<PlacedTriangle>> by_mesh(geometry.meshes.size());
  tbb::parallel_for(std::size_t{0}, by_mesh.size(), [&](std::size_t mesh) {
    for (const bvh::SourceTriangle& triangle : geometry.meshes[mesh]) {
      if (triangle.filtered == 0 || by_mesh[mesh].size() > Decals::max_searched) continue;
      const int rank = materials[geometry.triangles[triangle.id].material].alpha_rank();
      if (rank >= least) by_mesh[mesh].push_back({triangle.corners, triangle.id, rank});
    }
  });
  std::vector<PlacedTriangle> all;
  for (const bvh::SourceInstance& instance : instances) {
    if (all.size() + by_mesh[instance.mesh].size() > Decals::max_searched) return {};
    for (const PlacedTriangle& triangle : by_mesh[instance.mesh])
      all.push_back({placed(triangle.corners, instance.placement), triangle.id, triangle.rank});
  }
  return all;
}

}  // namespace

Decals find_decals(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials) {
  if (std::ranges::all_of(materials, [](const MaterialRecord& record) { return record.alpha_rank() == 0; })) return {};
  std::vector<bvh::SourceInstance> instances = all_instances(geometry);
  std::erase_if(instances, [](const bvh::SourceInstance& instance) { return instance.dynamic; });
  std::vector<PlacedTriangle> candidates = list_of_rank(1, geometry, instances, materials);
  if (candidates.empty()) candidates = list_of_rank(2, geometry, instances, materials);
  if (candidates.empty()) return {};
  const int top_rank = std::ranges::max(candidates, {}, &PlacedTriangle::rank).rank;
  const BoxTree tree(std::move(candidates));

  std::uint64_t instanced = 0;
  for (std::size_t i = 1; i < instances.size(); ++i) instanced += geometry.meshes[instances[i].mesh].size();
  if (instanced > Decals::max_instanced_walls) instances.resize(1);

  tbb::combinable<Decals> found;
  tbb::parallel_for_each(instances, [&](const bvh::SourceInstance& instance) {
    const bvh::SourceMesh& mesh = geometry.meshes[instance.mesh];
    for_each_index(mesh.size(), [&](std::size_t i) {
      const int rank = materials[geometry.triangles[mesh[i].id].material].alpha_rank();
      if (rank >= top_rank) return;
      const Triangle wall = placed(mesh[i].corners, instance.placement);
      tree.search(wall, [&](const PlacedTriangle& decal) {
        if (decal.rank <= rank || !overlap_in_one_plane(widen(wall), widen(decal.corners))) return;
        Decals& own = found.local();
        own.decals.push_back(decal.id);
        own.walls.push_back(mesh[i].id);
        const double longest = std::max(widen(wall).longest_edge(), widen(decal.corners).longest_edge());
        own.longest_edge = max(own.longest_edge, static_cast<float>(longest));
      });
    });
  });
  Decals all;
  found.combine_each([&](const Decals& part) {
    all.decals.insert(all.decals.end(), part.decals.begin(), part.decals.end());
    all.walls.insert(all.walls.end(), part.walls.begin(), part.walls.end());
    all.longest_edge = max(all.longest_edge, part.longest_edge);
  });
  return all;
}

}  // namespace warpath
