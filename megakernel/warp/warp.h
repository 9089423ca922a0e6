// What a scheduler may ask of the lanes that run in step with it.
//
// Every lane of the warp must make each call to ballot() and from_first_lane(), at the same place. That is what lets
// one scheduler run on the GPU, on a CPU thread, and under the tests' emulator.
#pragma once

#include <concepts>

#include "bvh/math/scalar.h"

namespace warpath {

template <typename Type>
concept WarpLike = requires(Type warp, bool vote, std::uint32_t word) {
  { Type::width } -> std::convertible_to<int>;
  { warp.lane() } -> std::same_as<int>;
  { warp.ballot(vote) } -> std::same_as<std::uint32_t>;  // bit i is lane i's vote
  { warp.from_first_lane(word) } -> std::same_as<std::uint32_t>;
  { warp.clock() } -> std::same_as<std::uint32_t>;  // in the device's own ticks; it wraps
};

}  // namespace warpath
