#include "host/compile/instances.h"

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/compile/stages.h"
#include "host/scene/transform.h"

namespace warpath {

Placement placement_of(const Transform& map) {
  const Transform inverse = cofactors(map);  // transposed
  const double scale = 1 / determinant(map);
  const auto row = [&](std::size_t i) { return to_vec3(Double3{map.rows[i][0], map.rows[i][1], map.rows[i][2]}); };
  return {
      {to_vec3(column(inverse, 0) * scale), to_vec3(column(inverse, 1) * scale), to_vec3(column(inverse, 2) * scale)},
      to_vec3(column(map, 3)),
      {row(0), row(1), row(2)}};
}

void require_in_range(Vec3 point) {
  const Vec3 size = abs(point);
  if (size.x <= bvh::max_coordinate && size.y <= bvh::max_coordinate && size.z <= bvh::max_coordinate) return;
  throw Error(fmt::format("a vertex is not finite, or lies beyond {:g}; scale the scene down", bvh::max_coordinate));
}

void require_in_range(const CompiledGeometry& geometry, const bvh::SourceInstance& instance) {
  const Placement& placement = instance.placement;
  require_in_range(abs(placement.to_world) * geometry.mesh_extents[instance.mesh] + abs(placement.translation));
}

void check_instances(CompiledGeometry& geometry) {
  if (geometry.instances.empty()) return;
  for (const bvh::SourceMesh& mesh : geometry.meshes) {
    Vec3& extent = geometry.mesh_extents.emplace_back();
    for (const bvh::SourceTriangle& triangle : mesh) {
      const Triangle& corners = triangle.corners;
      extent = max(max(extent, abs(corners.a)), max(abs(corners.b), abs(corners.c)));
    }
  }
  for (const bvh::SourceInstance& instance : geometry.instances) require_in_range(geometry, instance);
}

std::vector<bvh::SourceInstance> all_instances(const CompiledGeometry& geometry) {
  return geometry.instances.empty() ? std::vector<bvh::SourceInstance>{{0, placement_of({})}} : geometry.instances;
}

std::optional<std::size_t> group_of_instance(const CompiledGeometry& geometry, std::uint32_t index) {
  if (geometry.instances.empty() || !geometry.instances[index].dynamic) return 0;
  const auto found = geometry.rigid_groups.find(index);
  if (found == geometry.rigid_groups.end() || is_hidden(geometry.instances[index].placement)) return std::nullopt;
  return found->second;
}

std::vector<GroupedInstance> grouped_instances(const CompiledGeometry& geometry) {
  const std::vector<bvh::SourceInstance> all = all_instances(geometry);
  std::vector<GroupedInstance> grouped;
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    if (const auto group = group_of_instance(geometry, i)) grouped.push_back({all[i], *group});
  }
  return grouped;
}

}  // namespace warpath
