// What makes a medium valid, and fog.
#pragma once

#include <string>

#include <warpath/placement.h>
#include <warpath/stage.h>

namespace warpath {

// Of an extinction or an emission, and of a voxel. A product of two still fits a float.
inline constexpr float max_medium_value = 1e18F;

// What is wrong with the medium, as in "has a grid but no box"; empty if nothing is.
std::string fault_of(const Medium& medium);

// Pointers to its three optional grids.
template <typename MaybeConstMedium>
auto grid_slots(MaybeConstMedium& medium) {
  return std::array{&medium.extinction_grid, &medium.albedo_grid, &medium.emission_grid};
}

void validate(const Fog& fog);

// Fills `bounds`, widened on each side by a tenth of their diagonal, wherever the scene has a vacuum. Closed solids
// that refract stay clear inside. Fog without extinction changes nothing.
void add_fog(Scene& scene, const Fog& fog, const BoundingBox& bounds);

}  // namespace warpath
