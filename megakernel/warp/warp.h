// The operations that a scheduler may use on a warp.
//
// All lanes of the warp must call ballot(), shuffle() and the sync functions together, from the same place. That lets
// one scheduler run on the GPU, on a CPU thread, and under the tests' emulator.
#pragma once

#include <concepts>

#include "bvh/math/scalar.h"

namespace warpath {

// A warp's position in its launch.
struct WarpPosition {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
  std::uint32_t block = 0;
  std::uint32_t in_block = 0;
  std::uint32_t block_size = 1;  // in warps
};

template <typename Type>
concept WarpLike = requires(Type warp, bool vote, std::uint32_t word, int lane) {
  { Type::width } -> std::convertible_to<int>;
  { warp.lane() } -> std::same_as<int>;
  { warp.position() } -> std::same_as<WarpPosition>;
  { warp.ballot(vote) } -> std::same_as<std::uint32_t>;  // bit i is lane i's vote
  { warp.shuffle(word, lane) } -> std::same_as<std::uint32_t>;
  { warp.clock() } -> std::same_as<std::uint32_t>;  // in microseconds; it wraps
  { warp.shared_memory() } -> std::same_as<void*>;  // shared by the block, and as large as the launch has asked
  warp.pause();                                     // yields to other warps for a moment
  warp.sync_lanes();                                // after this, lanes see what the others have written
  warp.sync_block();                                // likewise for the warps of the block
  warp.sync_grid();                                 // and for every warp of a cooperative launch
};

// How many of the lanes in the mask `lanes` come before this one.
template <WarpLike Warp>
WARPATH_FUNCTION std::uint32_t rank_among(const Warp& warp, std::uint32_t lanes) {
  return count_bits(lanes & ((1U << warp.lane()) - 1));
}

}  // namespace warpath
