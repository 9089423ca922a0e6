#include "host/import/fbx/tangents.h"

#include <algorithm>
#include <cmath>

namespace warpath::import::fbx {
namespace {

constexpr std::uint32_t key_is_clamped = 0x1000;  // flat if a neighbour has nearly its value
constexpr std::uint32_t key_is_time_independent = 0x2000;
constexpr std::uint32_t key_never_overshoots = 0x4000;

constexpr double clamp_distance = 0.05;

}  // namespace

double automatic_slope(const Neighbours& sides, std::uint32_t flags, double bias) {
  const auto is_level = [](const std::optional<Neighbour>& side) {
    return side && std::abs(side->rise) <= clamp_distance;
  };
  if ((flags & key_is_clamped) != 0 && std::ranges::any_of(sides, is_level)) return 0;
  const bool is_limited = (flags & key_never_overshoots) != 0;
  if (!sides[0] || !sides[1]) return is_limited ? 0 : (sides[0] ? sides[0] : sides[1])->slope();

  const Neighbour& before = *sides[0];
  const Neighbour& after = *sides[1];
  const double span = before.span + after.span;
  double slope = (before.rise + after.rise) / span;
  if ((flags & key_is_time_independent) == 0) {
    slope = (slope + std::lerp(before.slope(), after.slope(), before.span / span)) / 2;
    slope = std::lerp(slope, (bias > 0 ? after : before).slope(), std::abs(bias) / 100);
  }
  if (!is_limited) return slope;
  // No control point may pass the neighbour on its side.
  for (const Neighbour& side : {before, after}) {
    const double steepest = side.weight > 0 ? side.slope() / side.weight : 0;
    slope = std::clamp(slope, std::min(steepest, 0.0), std::max(steepest, 0.0));
  }
  return slope;
}

std::array<double, 2> tcb_slopes(const Neighbours& sides, double tension, double continuity, double bias) {
  const double scale = (1 - tension) / (sides[0] && sides[1] ? 2 : 1);
  const double before = sides[0] ? scale * (1 + bias) * sides[0]->slope() : 0;
  const double after = sides[1] ? scale * (1 - bias) * sides[1]->slope() : 0;
  return {(1 - continuity) * before + (1 + continuity) * after, (1 + continuity) * before + (1 - continuity) * after};
}

}  // namespace warpath::import::fbx
