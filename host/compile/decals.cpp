#include "host/compile/decals.h"

#include <atomic>

#include <fmt/format.h>
#include <tbb/combinable.h>
#include <tbb/parallel_for_each.h>

#include "host/compile/coplanar_tree.h"
#include "host/compile/for_each_in_blocks.h"
#include "host/compile/instances.h"
#include "host/compile/runs.h"
#include "megakernel/scene/decal_rank.h"

namespace warpath {
namespace {

// The placed triangles of at least that rank; none if there are too many.
std::vector<PlacedTriangle> list_of_rank(int least, const CompiledGeometry& geometry,
                                         std::span<const GroupedInstance> instances,
                                         std::span<const MaterialRecord> materials) {
  std::vector<std::vector<PlacedTriangle>> by_mesh(geometry.meshes.size());
  tbb::parallel_for(std::size_t{0}, by_mesh.size(), [&](std::size_t mesh) {
    for (const bvh::SourceTriangle& triangle : geometry.meshes[mesh]) {
      if (triangle.filtered == 0 || by_mesh[mesh].size() > Decals::max_searched) continue;
      const int rank = decal_rank(materials[geometry.triangles[triangle.id].material]);
      if (rank >= least) by_mesh[mesh].push_back({triangle.corners, triangle.id, rank});
    }
  });
  std::vector<PlacedTriangle> all;
  for (const GroupedInstance& instance : instances) {
    if (all.size() + by_mesh[instance.mesh].size() > Decals::max_searched) return {};
    for (const PlacedTriangle& triangle : by_mesh[instance.mesh])
      all.push_back({placed(triangle.corners, instance.placement), triangle.id, triangle.rank, instance.group});
  }
  return all;
}

}  // namespace

Decals find_decals(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials) {
  if (std::ranges::all_of(materials, [](const MaterialRecord& record) { return record.alpha_rank() == 0; })) return {};
  std::vector<GroupedInstance> instances = grouped_instances(geometry);
  std::vector<PlacedTriangle> candidates = list_of_rank(1, geometry, instances, materials);
  if (candidates.empty()) candidates = list_of_rank(2, geometry, instances, materials);
  if (candidates.empty()) return {};
  const int top_rank = std::ranges::max(candidates, {}, &PlacedTriangle::rank).rank;
  const CoplanarTree tree(std::move(candidates));

  std::uint64_t instanced = 0;
  for (std::size_t i = 1; i < instances.size(); ++i) instanced += geometry.meshes[instances[i].mesh].size();
  if (instanced > Decals::max_instanced_walls) instances.resize(1);

  // Marks by id, because a list of the pairs would grow with the square of a pile's height.
  enum Role : std::uint8_t { is_coplanar = 1, is_on_opaque = 2 };
  std::vector<std::uint8_t> roles(geometry.triangles.size());
  const auto mark = [&](std::uint32_t id, Role role) {
    std::atomic_ref(roles[id]).fetch_or(role, std::memory_order_relaxed);
  };
  tbb::combinable<double> longest([] { return 0.0; });
  tbb::parallel_for_each(instances, [&](const GroupedInstance& instance) {
    const bvh::SourceMesh& mesh = geometry.meshes[instance.mesh];
    for_each_in_blocks(mesh.size(), [&](std::size_t i) {
      const MaterialRecord& material = materials[geometry.triangles[mesh[i].id].material];
      const int rank = decal_rank(material);
      if (rank >= top_rank) return;
      const Triangle wall = placed(mesh[i].corners, instance.placement);
      tree.any_overlapping(wall, [&](const PlacedTriangle& decal) {
        if (decal.rank <= rank || decal.group != instance.group) return false;
        mark(mesh[i].id, is_coplanar);
        mark(decal.id, material.transmission > 0 ? is_coplanar : is_on_opaque);
        double& own = longest.local();
        own = std::max({own, widen(wall).longest_edge(), widen(decal.corners).longest_edge()});
        return false;
      });
    });
  });
  Decals all{.longest_edge = static_cast<float>(longest.combine([](double a, double b) { return std::max(a, b); }))};
  for (std::uint32_t id = 0; id < roles.size(); ++id) {
    if (roles[id] != 0) all.coplanar.push_back(id);
    if ((roles[id] & is_on_opaque) != 0) all.on_opaque.push_back(id);
  }
  return all;
}

std::optional<std::string> decal_warning(const CompiledGeometry& geometry, std::span<const MaterialRecord> materials) {
  const std::vector<TriangleRun> runs = runs_by_id(geometry);
  std::vector<std::uint64_t> places(geometry.meshes.size());
  for (const GroupedInstance& instance : grouped_instances(geometry)) ++places[instance.mesh];
  std::uint64_t with_alpha = 0;
  std::uint64_t instanced = 0;
  for (std::size_t mesh = 0; mesh < places.size(); ++mesh) {
    if (mesh > 0) instanced += places[mesh] * geometry.meshes[mesh].size();
    for_each_run(geometry.meshes[mesh], runs, [&](std::uint32_t material, std::size_t first, std::size_t end) {
      if (materials[material].alpha_rank() > 0) with_alpha += places[mesh] * (end - first);
    });
  }
  const auto warning = [](std::uint64_t limit, const char* what) {
    return fmt::format("over {} {} are too many to search for decals; lift any decal off its wall", limit, what);
  };
  if (with_alpha > Decals::max_searched) return warning(Decals::max_searched, "triangles with alpha");
  if (with_alpha > 0 && instanced > Decals::max_instanced_walls)
    return warning(Decals::max_instanced_walls, "instanced triangles");
  return {};
}

}  // namespace warpath
