#include "host/compile/volumes.h"

#include <algorithm>

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include "host/compile/instances.h"
#include "host/compile/stages.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath {
namespace {

// A finer grid of majorants saves null collisions, and costs a step for each cell that a ray crosses.
constexpr std::uint32_t voxels_a_cell = 8;
constexpr std::uint32_t max_cells_a_side = 64;

VoxelRecord add_grid(const std::optional<VoxelGrid>& grid, std::vector<float>& values) {
  if (!grid) return {};
  const VoxelRecord record{values.size(), grid->size[0], grid->size[1], grid->size[2], grid->channels};
  values.insert(values.end(), grid->values.begin(), grid->values.end());
  return record;
}

// The voxels that interpolation reads within one of `cells` cells.
std::pair<std::uint64_t, std::uint64_t> voxels_of_cell(std::uint64_t cell, std::uint64_t cells, std::uint64_t voxels) {
  const std::uint64_t doubled_start = 2 * cell * voxels / cells;
  return {(std::max<std::uint64_t>(doubled_start, 1) - 1) / 2,
          std::min((2 * (cell + 1) * voxels / cells + 1) / 2 + 1, voxels)};
}

VoxelGrid majorants_of(const Medium& medium) {
  const VoxelGrid grid = medium.extinction_grid
                             ? VoxelGrid{medium.extinction_grid->size, medium.extinction_grid->channels}
                             : VoxelGrid{{1, 1, 1}};
  const float one = 1;
  const float* values = medium.extinction_grid ? medium.extinction_grid->values.data() : &one;
  VoxelGrid majorants;
  for (int axis = 0; axis < 3; ++axis)
    majorants.size[axis] = std::min((grid.size[axis] + voxels_a_cell - 1) / voxels_a_cell, max_cells_a_side);
  const std::array<std::uint32_t, 3>& size = majorants.size;
  majorants.values.resize(std::size_t{size[0]} * size[1] * size[2]);
  tbb::parallel_for(std::size_t{0}, majorants.values.size(), [&](std::size_t cell) {
    const auto [left, right] = voxels_of_cell(cell % size[0], size[0], grid.size[0]);
    const auto [bottom, top] = voxels_of_cell(cell / size[0] % size[1], size[1], grid.size[1]);
    const auto [back, front] = voxels_of_cell(cell / size[0] / size[1], size[2], grid.size[2]);
    Vec3 most{};
    for (std::uint64_t z = back; z < front; ++z) {
      for (std::uint64_t y = bottom; y < top; ++y) {
        for (std::uint64_t x = left; x < right; ++x) {
          const float* voxel = values + ((z * grid.size[1] + y) * grid.size[0] + x) * grid.channels;
          most = max(most, grid.channels == 1 ? splat(voxel[0]) : Vec3{voxel[0], voxel[1], voxel[2]});
        }
      }
    }
    majorants.values[cell] = max_component(most * to_vec3(medium.extinction));
  });
  return majorants;
}

}  // namespace

CompiledVolumes compile_volumes(const Scene& scene) {
  require(scene.media.size() <= no_volume,
          fmt::format("the scene has {} media, and at most {} are allowed", scene.media.size(), no_volume));
  CompiledVolumes volumes{.at_camera = scene.camera_medium.value_or(no_volume)};
  for (const Medium& medium : scene.media) {
    VolumeRecord record{.extinction = to_vec3(medium.extinction),
                        .anisotropy = medium.anisotropy,
                        .albedo = to_vec3(medium.albedo),
                        .emission = to_vec3(medium.emission),
                        .bounded = medium.box.has_value(),
                        .is_subsurface = medium.subsurface,
                        .emits = max_component(to_vec3(medium.emission)) > 0,
                        .extinction_grid = add_grid(medium.extinction_grid, volumes.values),
                        .albedo_grid = add_grid(medium.albedo_grid, volumes.values),
                        .emission_grid = add_grid(medium.emission_grid, volumes.values)};
    if (medium.box) {
      const Placement placement = placement_of(relative_to(scene.origin, *medium.box));
      record.to_cube = placement.to_object;
      record.corner = placement.translation;
    }
    if (medium.extinction_grid || medium.albedo_grid || medium.emission_grid) {
      record.majorants = add_grid(majorants_of(medium), volumes.values);
      volumes.has_grids = true;
    }
    volumes.records.push_back(record);
  }
  return volumes;
}

}  // namespace warpath
