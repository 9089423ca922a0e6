#include "host/compile/overlaps.h"

#include <algorithm>

#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>

#include "host/compile/decals.h"
#include "host/compile/doubled_faces.h"
#include "host/compile/for_each_index.h"
#include "host/compile/shells.h"
#include "host/compile/stages.h"

namespace warpath {
namespace {

bool has_role(const MaterialRecord& material) { return material.hull_bit != 0 || material.is(MaterialRecord::nests); }

void mark_filtered(CompiledGeometry& geometry, std::span<const MaterialRecord> materials) {
  tbb::parallel_for_each(geometry.meshes, [&](bvh::SourceMesh& mesh) {
    for_each_index(mesh.size(), [&](std::size_t i) {
      const TriangleAttributes& triangle = geometry.triangles[mesh[i].id];
      if (triangle.front_only || triangle.coplanar || has_role(materials[triangle.material])) mesh[i].filtered = 1;
    });
  });
}

}  // namespace

void mark_overlaps(CompiledGeometry& geometry, CompiledMaterials& materials) {
  std::vector<MaterialRecord>& records = materials.records;
  std::vector<std::vector<std::uint32_t>> doubled(geometry.meshes.size());
  Decals decals;
  tbb::parallel_invoke(
      [&] {
        tbb::parallel_for(std::size_t{0}, doubled.size(), [&](std::size_t mesh) {
          doubled[mesh] = find_doubled_faces(geometry.meshes[mesh], geometry.triangles, records);
        });
      },
      [&] { decals = find_decals(geometry, records); }, [&] { geometry.shells = find_shells(geometry, records); });

  geometry.has_doubled_faces = false;
  const auto remove_back = [&](std::uint32_t id) {
    geometry.triangles[id].front_only = 1;
    geometry.has_doubled_faces = true;
  };
  for (const std::vector<std::uint32_t>& ids : doubled) std::ranges::for_each(ids, remove_back);
  for (const std::uint32_t id : decals.walls) geometry.triangles[id].coplanar = 1;
  for (const std::uint32_t id : decals.decals) {
    geometry.triangles[id].coplanar = 1;
    // A camera ray that passed its culled back would pass the wall with it.
    if (records[geometry.triangles[id].material].is(MaterialRecord::culled)) remove_back(id);
  }
  materials.overlaps = {decals.longest_edge, assign_shell_roles(geometry, records)};
  add_relative_tables(materials);
  if (geometry.has_doubled_faces || !decals.walls.empty() || std::ranges::any_of(records, has_role))
    mark_filtered(geometry, records);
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
