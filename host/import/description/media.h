// What the media of pbrt and Mitsuba share: their list and its limits, placed grids, and coefficients.
#pragma once

#include "host/import/description/sources.h"
#include "host/scene/voxel_grid.h"

namespace warpath::import {

constexpr Limit voxel_limit{VoxelGrid::max_voxels, "voxels in a grid", "make the grid coarser"};

// Throws if the grid would be empty or past the limit.
std::uint64_t checked_voxels(const GridSize& size);

// With the map that places its unit cube.
struct PlacedGrid {
  VoxelGrid grid;
  Transform box;

  // The values in another box, at another size. They are zero outside this one's, unless its faces' values `extend`.
  VoxelGrid resampled(const Transform& other, const GridSize& size, bool extend) const;
};

class MediumList {
 public:
  // Returns its index, or that of an equal one without a box. Values that are out of range are clamped, with a warning.
  std::uint32_t add(const Location& where, Medium medium, Sources& sources);

  std::vector<Medium> media;

 private:
  std::uint64_t values_ = 0;
};

// For each unit of length.
struct Coefficients {
  Double3 absorption, scattering;

  Double3 extinction() const;
  Double3 albedo() const;  // 0 where there is no extinction
  Medium medium() const;
};

// For each millimetre, by pbrt's name for the substance. The scattering is the reduced one, and goes with a g of 0.
std::optional<Coefficients> measured_coefficients(std::string_view name);

}  // namespace warpath::import
