// Participating media, as the device reads them.
#pragma once

#include "bvh/math/geometry.h"

namespace warpath {

inline constexpr std::uint32_t no_volume = 0xFFFF;

// Values in Volumes::values, indexed [z][y][x][channel].
struct VoxelRecord {
  std::uint64_t first;
  std::uint32_t size_x, size_y, size_z;
  std::uint32_t channels;  // 1 or 3; zero if there is no grid
};

struct VolumeRecord {
  Vec3 extinction;
  float anisotropy;
  Vec3 albedo;
  Vec3 emission;
  bool bounded;        // by the unit cube of `to_cube`
  bool is_subsurface;  // as Medium::subsurface
  bool emits;

  Matrix3 to_cube;  // applied to the offset from `corner`
  Vec3 corner;
  VoxelRecord extinction_grid, albedo_grid, emission_grid;

  // For each cell of a coarse grid, a bound on every channel's extinction. A homogeneous medium has none.
  VoxelRecord majorants;
};

struct Volumes {
  const VolumeRecord* records;  // null if the scene has none
  const float* values;
  std::uint32_t at_camera;

  // Whether shadow rays are traced in segments, as grids and boundaries that light can cross need.
  bool has_segments;
};

}  // namespace warpath
