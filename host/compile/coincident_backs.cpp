#include "host/compile/coincident_backs.h"

#include <tbb/blocked_range.h>
#include <tbb/concurrent_vector.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>

#include "host/compile/coplanar_tree.h"
#include "host/compile/for_each_in_blocks.h"
#include "host/compile/instances.h"

namespace warpath {
namespace {

constexpr double min_share = 0x1p-14;
constexpr std::size_t max_searched = 1U << 17;
constexpr int max_overlaps = 256;  // with more, a back is filtered unseen, so that a pile takes linear time

// Indices in the mesh, sorted.
std::vector<std::size_t> large_triangles(const bvh::SourceMesh& mesh) {
  const auto area = [&](std::size_t i) {
    const Double3 normal = widen(mesh[i].corners).scaled_normal();
    return std::sqrt(dot(normal, normal));
  };
  const auto add_areas = [&](const tbb::blocked_range<std::size_t>& range, double sum) {
    for (std::size_t i = range.begin(); i < range.end(); ++i) sum += area(i);
    return sum;
  };
  const double total = tbb::parallel_deterministic_reduce(tbb::blocked_range<std::size_t>(0, mesh.size(), 4096), 0.0,
                                                          add_areas, std::plus<>());
  tbb::concurrent_vector<std::size_t> found;
  for_each_in_blocks(mesh.size(), [&](std::size_t i) {
    if (area(i) >= min_share * total) found.push_back(i);
  });
  std::vector<std::size_t> sorted(found.begin(), found.end());
  std::ranges::sort(sorted);
  return sorted;
}

// A body's backs face its own inside.
bool bounds_a_body(const CompiledGeometry& geometry, std::uint32_t mesh, std::uint32_t material) {
  const auto key = [](const Shell& shell) { return std::pair(shell.mesh, shell.material); };
  const auto found = std::ranges::equal_range(geometry.shells, std::pair(mesh, material), {}, key);
  return !found.empty() && found.front().volume > 0;
}

}  // namespace

std::vector<std::uint32_t> find_coincident_backs(const CompiledGeometry& geometry,
                                                 std::span<const MaterialRecord> materials) {
  const auto is_culled = [](const MaterialRecord& material) { return material.is(MaterialRecord::culled); };
  if (std::ranges::none_of(materials, is_culled)) return {};
  std::vector<std::vector<std::size_t>> large(geometry.meshes.size());
  tbb::parallel_for(std::size_t{0}, large.size(),
                    [&](std::size_t mesh) { large[mesh] = large_triangles(geometry.meshes[mesh]); });

  std::vector<PlacedTriangle> all;
  std::vector<PlacedTriangle> backs;
  for (const GroupedInstance& instance : grouped_instances(geometry)) {
    if (all.size() + large[instance.mesh].size() > max_searched) continue;
    for (const std::size_t index : large[instance.mesh]) {
      const bvh::SourceTriangle& source = geometry.meshes[instance.mesh][index];
      const TriangleAttributes& triangle = geometry.triangles[source.id];
      all.push_back({placed_facing(source.corners, instance.placement), source.id, 0});
      if (is_culled(materials[triangle.material]) && !triangle.front_only &&
          !bounds_a_body(geometry, instance.mesh, triangle.material))
        backs.push_back(all.back());
    }
  }
  if (backs.empty()) return {};

  const CoplanarTree tree(std::move(all));
  tbb::concurrent_vector<std::uint32_t> ids;
  tbb::parallel_for(std::size_t{0}, backs.size(), [&](std::size_t i) {
    const Double3 normal = widen(backs[i].corners).scaled_normal();
    const auto shows = [&](const PlacedTriangle& other) {
      return !is_culled(materials[geometry.triangles[other.id].material]) ||
             dot(widen(other.corners).scaled_normal(), normal) < 0;
    };
    int overlaps = 0;
    const auto needs_filter = [&](const PlacedTriangle& other) { return shows(other) || ++overlaps > max_overlaps; };
    if (tree.any_overlapping(backs[i].corners, needs_filter)) ids.push_back(backs[i].id);
  });
  return {ids.begin(), ids.end()};
}

}  // namespace warpath
