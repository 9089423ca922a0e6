// The memory that the persistent schedulers need of whoever launches them.
#pragma once

#include <cstdint>

namespace warpath {

// In Launch::wave, for a path that is set aside.
inline constexpr std::uint32_t stash_rows_per_path = 6;
inline constexpr std::uint64_t stored_path_bytes = 96;

// The persistent scheduler stashes fewer than this many paths for each thread.
inline constexpr std::uint32_t primary_paths_per_lane = 2;

// The exchange scheduler stashes all of a block's paths: WarpTuning::paths_per_lane x the width of a warp.
inline constexpr std::uint32_t max_paths_per_lane = 64;

// And it takes this much of the block's memory.
inline constexpr std::uint32_t pool_bytes_per_path = 49;
constexpr std::uint32_t pool_bytes(std::uint32_t paths_per_lane, std::uint32_t width) {
  return 16 + width * (32 + paths_per_lane * pool_bytes_per_path);
}

}  // namespace warpath
