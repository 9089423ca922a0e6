// Makes the winding of neighbouring faces agree, so that their normals can be averaged.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/import/obj/obj_file.h"

namespace warpath::import::obj {

struct Face {
  std::span<Corner> corners;
  Double3 normal;  // of unit length, or zero
  std::uint32_t smoothing_group;
  bool is_reversed = false;  // against the first face of its connected part of the smoothing group
  bool is_copy = false;      // of an earlier face of the group, in either winding
};

// Sets `is_reversed` and `is_copy` of the faces that have a smoothing group. Returns, for each Corner::position,
// whether it lies on an edge of more than two faces, across which winding says nothing.
std::vector<bool> match_windings(std::span<Face> faces, std::size_t positions);

}  // namespace warpath::import::obj
