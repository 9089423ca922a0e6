// The slopes of cubic keys whose tangents are automatic. In their place the file holds only the tangents' settings.
//
// The FBX SDK does not publish its rules. These are the ones that the ufbx project found by measuring it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace warpath::import::fbx {

// A key's neighbour on one side.
struct Neighbour {
  double span;    // in seconds, and above 0
  double rise;    // from the earlier of the two keys to the later
  double weight;  // of the key's tangent on this side

  double slope() const { return rise / span; }
};

// Before the key and after it. At least one is present.
using Neighbours = std::array<std::optional<Neighbour>, 2>;

// `flags` are the key's `KeyAttrFlags`. A bias of 100 turns the tangent to the next key, and -100 to the previous.
double automatic_slope(const Neighbours& sides, std::uint32_t flags, double bias);

// Before the key and after it (Kochanek and Bartels, "Interpolating Splines with Local Tension, Continuity, and Bias
// Control", 1984).
std::array<double, 2> tcb_slopes(const Neighbours& sides, double tension, double continuity, double bias);

}  // namespace warpath::import::fbx
