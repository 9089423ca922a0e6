// The memory that the persistent schedulers need from the code that launches them.
#pragma once

#include "megakernel/path/path_storage.h"

namespace warpath {

// In Launch::storage.
inline constexpr std::uint64_t stored_path_bytes = CachedRows::per_path * sizeof(PathRow);

// The persistent scheduler stores fewer than this many paths for each thread.
inline constexpr std::uint32_t primary_paths_per_lane = 2;

// The exchange scheduler stores all the paths of a block's pool: WarpTuning::paths_per_lane x the width of a warp.
inline constexpr std::uint32_t max_paths_per_lane = 64;

// A pool also takes this much shared memory, after the block's shared stacks.
inline constexpr std::uint32_t pool_bytes_per_path = 56;
constexpr std::uint32_t pool_bytes(std::uint32_t paths_per_lane, std::uint32_t width) {
  return 16 + width * (40 + paths_per_lane * pool_bytes_per_path);
}

// The size of the pool for a GPU's block of so many threads, each with `stack_bytes` of shared stack.
//
// Besides the paths that warps hold, more than as many again should wait in the sets. But an SM divides its memory
// between shared memory and the L1 cache in steps, called carve-outs, so a slightly smaller pool can free 32 KiB for
// the tree.
constexpr std::uint32_t pool_paths_per_lane(std::uint32_t block, std::uint32_t stack_bytes,
                                            std::uint32_t max_shared_bytes) {
  constexpr std::uint32_t warp_width = 32;
  constexpr std::uint32_t reserved_bytes = 1024;  // by CUDA, for each block
  const auto fitting = [&](std::uint32_t bytes) {
    const std::uint32_t fixed = block * stack_bytes + pool_bytes(0, warp_width);
    return bytes < fixed ? 0 : (bytes - fixed) / (warp_width * pool_bytes_per_path);
  };
  const auto lesser = [](std::uint32_t a, std::uint32_t b) { return a < b ? a : b; };
  const std::uint32_t wanted =
      lesser(lesser((7 * block / warp_width + 2) / 3, max_paths_per_lane), fitting(max_shared_bytes));
  constexpr std::uint32_t carve_outs_in_kib[] = {64, 100, 132, 164, 196};
  for (const std::uint32_t kib : carve_outs_in_kib) {
    const std::uint32_t paths = fitting(kib * 1024 - reserved_bytes);
    if (8 * paths >= 7 * wanted) return lesser(paths, wanted);
  }
  return wanted;
}

}  // namespace warpath
