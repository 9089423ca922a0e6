#include "host/compile/overlaps.h"

#include <algorithm>
#include <bit>

#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>

#include "host/compile/coincident_backs.h"
#include "host/compile/decals.h"
#include "host/compile/doubled_faces.h"
#include "host/compile/for_each_in_blocks.h"
#include "host/compile/instances.h"
#include "host/compile/shells.h"
#include "host/compile/stages.h"

namespace warpath {
namespace {

bool has_role(const MaterialRecord& material) { return material.hull_bit != 0 || material.is(MaterialRecord::nests); }

// The meshes in groups whose members stand in all the same places, and move as one body. The mesh of an instance that
// has no group is alone.
std::vector<std::vector<std::uint32_t>> meshes_placed_together(const CompiledGeometry& geometry) {
  using Words = std::array<std::uint32_t, sizeof(Placement) / sizeof(std::uint32_t)>;
  using Place = std::pair<std::optional<std::size_t>, Words>;
  std::vector<std::vector<Place>> places(geometry.meshes.size());
  for (std::uint32_t i = 0; i < geometry.instances.size(); ++i) {
    const bvh::SourceInstance& instance = geometry.instances[i];
    const std::optional<std::size_t> group = group_of_instance(geometry, i);
    places[instance.mesh].emplace_back(group, group ? std::bit_cast<Words>(instance.placement) : Words{instance.mesh});
  }
  std::map<std::vector<Place>, std::vector<std::uint32_t>> by_places;
  for (std::uint32_t mesh = 0; mesh < places.size(); ++mesh) {
    std::ranges::sort(places[mesh]);
    by_places[std::move(places[mesh])].push_back(mesh);
  }
  std::vector<std::vector<std::uint32_t>> groups;
  groups.reserve(by_places.size());
  for (auto& [where, meshes] : by_places) groups.push_back(std::move(meshes));
  return groups;
}

std::vector<std::uint32_t> doubled_faces_in(std::span<const std::uint32_t> group, const CompiledGeometry& geometry,
                                            std::span<const MaterialRecord> materials) {
  if (group.size() == 1) return find_doubled_faces(geometry.meshes[group[0]], geometry.triangles, materials);
  bvh::SourceMesh joined;
  for (const std::uint32_t mesh : group)
    joined.insert(joined.end(), geometry.meshes[mesh].begin(), geometry.meshes[mesh].end());
  return find_doubled_faces(joined, geometry.triangles, materials);
}

// `backs` is sorted.
void mark_filtered(CompiledGeometry& geometry, std::span<const MaterialRecord> materials,
                   std::span<const std::uint32_t> backs) {
  tbb::parallel_for_each(geometry.meshes, [&](bvh::SourceMesh& mesh) {
    for_each_in_blocks(mesh.size(), [&](std::size_t i) {
      const TriangleAttributes& triangle = geometry.triangles[mesh[i].id];
      if (triangle.front_only || triangle.coplanar || has_role(materials[triangle.material]) ||
          std::ranges::binary_search(backs, std::uint32_t{mesh[i].id}))
        mesh[i].filtered = 1;
    });
  });
}

}  // namespace

void mark_overlaps(CompiledGeometry& geometry, CompiledMaterials& materials, std::span<const Double3> points) {
  std::vector<MaterialRecord>& records = materials.records;
  const std::vector<std::vector<std::uint32_t>> groups = meshes_placed_together(geometry);
  std::vector<std::vector<std::uint32_t>> doubled(groups.size());
  Decals decals;
  tbb::parallel_invoke(
      [&] {
        tbb::parallel_for(std::size_t{0}, doubled.size(), [&](std::size_t group) {
          doubled[group] = doubled_faces_in(groups[group], geometry, records);
        });
      },
      [&] { decals = find_decals(geometry, records); }, [&] { geometry.shells = find_shells(geometry, records); });

  geometry.has_doubled_faces = false;
  const auto remove_back = [&](std::uint32_t id) {
    geometry.triangles[id].front_only = 1;
    geometry.has_doubled_faces = true;
  };
  for (const std::vector<std::uint32_t>& ids : doubled) std::ranges::for_each(ids, remove_back);
  for (const std::uint32_t id : decals.coplanar) geometry.triangles[id].coplanar = 1;
  // A single-sided decal must not show on the back of its wall. On glass it keeps its back, which casts its shadow.
  for (const std::uint32_t id : decals.on_opaque) {
    if (records[geometry.triangles[id].material].is(MaterialRecord::culled)) remove_back(id);
  }
  std::vector<std::uint32_t> backs = find_coincident_backs(geometry, records);
  std::ranges::sort(backs);
  // That feature brings the hit filter into the kernel.
  if (!backs.empty()) geometry.has_doubled_faces = true;
  materials.overlaps = {decals.longest_edge, assign_shell_roles(geometry, records, points)};
  add_relative_tables(materials);
  if (geometry.has_doubled_faces || !decals.coplanar.empty() || std::ranges::any_of(records, has_role))
    mark_filtered(geometry, records, backs);
}

void keep_overlaps(const CompiledMaterials& old, CompiledMaterials& materials) {
  for (std::size_t i = 0; i < materials.records.size(); ++i) {
    MaterialRecord& record = materials.records[i];
    record.flags |= old.records[i].flags & MaterialRecord::nests;
    record.priority = old.records[i].priority;
    record.hull_bit = old.records[i].hull_bit;
  }
  materials.overlaps = {old.overlaps.wall_size, old.overlaps.solid_size};
  add_relative_tables(materials);
}

}  // namespace warpath
