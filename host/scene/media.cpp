#include "host/scene/media.h"

#include "host/scene/material_fields.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath {
namespace {

bool all_within(const auto& values, float most) {
  return std::ranges::all_of(values, [&](float value) { return value >= 0 && value <= most; });
}

std::string fault_of(const VoxelGrid& grid, float most) {
  const auto [x, y, z] = grid.size;
  const std::uint64_t layer = std::uint64_t{x} * y;
  if (layer == 0 || z == 0 || layer > VoxelGrid::max_voxels / z)
    return fmt::format("of {}x{}x{} voxels; give from 1 to {}", x, y, z, VoxelGrid::max_voxels);
  if (grid.channels != 1 && grid.channels != 3) return fmt::format("of {} channels; give 1 or 3", grid.channels);
  if (grid.values.size() != layer * z * grid.channels) return "that lacks a value for each channel of each voxel";
  return all_within(grid.values, most) ? "" : fmt::format("with a value that is not from 0 to {}", most);
}

// The areas of a closed surface's triangles, each along its normal, cancel. An opening such as a bottle's neck passes.
std::vector<bool> closed_solids(const Scene& scene) {
  std::vector<double> areas(scene.materials.size());
  std::vector<Double3> sums(scene.materials.size());
  for (const Mesh& mesh : scene.meshes) {
    for (const Primitive& part : mesh.primitives) {
      if (!material_table::refracts(scene.materials[part.material])) continue;
      for (const auto& [a, b, c] : part.triangles) {
        const Double3 corner = widen(part.positions[a]);
        const Double3 area = cross(widen(part.positions[b]) - corner, widen(part.positions[c]) - corner);
        areas[part.material] += length(area);
        sums[part.material] = sums[part.material] + area;
      }
    }
  }
  std::vector<bool> closed(areas.size());
  for (std::size_t i = 0; i < areas.size(); ++i) closed[i] = length(sums[i]) < areas[i] / 4;
  return closed;
}

}  // namespace

std::string fault_of(const Medium& medium) {
  if (!all_within(medium.extinction, max_medium_value)) return "has an extinction that is not from 0 to 1e18";
  if (!all_within(medium.albedo, 1)) return "has an albedo that is not from 0 to 1";
  if (!all_within(medium.emission, max_medium_value)) return "has an emission that is not from 0 to 1e18";
  if (!(std::abs(medium.anisotropy) < 1)) return "has an anisotropy that is not between -1 and 1";
  if (medium.box && !(std::isnormal(determinant(*medium.box)) && is_finite(column(*medium.box, 3))))
    return "has a box that is flat or not finite";
  for (const std::optional<VoxelGrid>* grid : grid_slots(medium)) {
    if (!*grid) continue;
    if (!medium.box) return "has a grid but no box";
    const std::string fault = fault_of(**grid, grid == &medium.albedo_grid ? 1 : max_medium_value);
    if (!fault.empty()) return "has a grid " + fault;
  }
  return {};
}

void validate(const Fog& fog) {
  const std::string fault =
      fault_of({.extinction = {fog.extinction}, .albedo = fog.albedo, .anisotropy = fog.anisotropy});
  require(fault.empty(), fmt::format("`Staging::fog`: it {}; correct it", fault));
}

void add_fog(Scene& scene, const Fog& fog, const BoundingBox& bounds) {
  validate(fog);
  const double margin = length(bounds.high - bounds.low) / 10;
  if (fog.extinction == 0 || !(margin > 0)) return;
  const Double3 margins{margin, margin, margin};
  const auto [x, y, z] = bounds.high - bounds.low + margins * 2;
  const auto index = static_cast<std::uint32_t>(scene.media.size());
  scene.media.push_back({.name = "fog",
                         .extinction = {fog.extinction, fog.extinction, fog.extinction},
                         .albedo = fog.albedo,
                         .anisotropy = fog.anisotropy,
                         .box = from_columns({x, 0, 0}, {0, y, 0}, {0, 0, z}, bounds.low - margins)});
  scene.camera_medium = scene.camera_medium.value_or(index);
  const std::vector<bool> is_solid = closed_solids(scene);
  for (std::size_t i = 0; i < scene.materials.size(); ++i) {
    std::optional<MediumInterface>& sides = scene.materials[i].media;
    if (!sides && is_solid[i]) sides.emplace();
    if (!sides) continue;
    sides->outside = sides->outside.value_or(index);
    if (!is_solid[i]) sides->inside = sides->inside.value_or(index);
  }
}

}  // namespace warpath
