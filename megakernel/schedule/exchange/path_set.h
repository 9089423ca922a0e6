// A set of a block's paths, through which its warps hand them to each other. No warp ever waits for another in it.
//
// A path is one bit: setting it gives the path away, and whoever clears it owns the path. So a set cannot overflow, and
// has no state between two steps that others would have to wait out.
#pragma once

#include "megakernel/schedule/common/memory_needs.h"
#include "megakernel/warp/atomic.h"
#include "megakernel/warp/warp.h"

namespace warpath {

inline constexpr std::uint32_t no_path = 0xFFFFFFFFU;

// Path p is bit p / width of column p % width, so that each lane can look at a column of its own.
template <int width>
class PathSet {
 public:
  // The paths below `depth` x width. One warp does this before any other uses the set.
  template <WarpLike Warp>
  WARPATH_FUNCTION void reset(const Warp& warp, std::uint32_t depth) {
    const std::uint64_t bits = depth == 0 ? 0 : ~std::uint64_t{0} >> (max_paths_per_lane - depth);
    columns_[warp.lane()] = {{static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)}};
  }

  // What this lane has written so far, the next owner sees.
  WARPATH_FUNCTION void give(std::uint32_t path) {
    const std::uint32_t bit = path / width;
    release_bits(&columns_[path % width].halves[bit / 32], 1U << bit % 32);
  }

  // All lanes call this together. The mask of the columns that hold a path.
  template <WarpLike Warp>
  WARPATH_FUNCTION std::uint32_t stocked(Warp& warp) {
    return warp.ballot(peek_both(columns_[warp.lane()].halves) != 0);
  }

  // All lanes call this together. One whose `path` is no_path may get one: it tries so many times, since another lane
  // may be quicker.
  template <WarpLike Warp>
  WARPATH_FUNCTION void take(Warp& warp, std::uint32_t& path, int tries) {
    if (path == no_path) path = claim(warp.lane(), warp.lane());
    for (std::uint32_t start = warp.lane(); --tries > 0 && warp.ballot(path == no_path) != 0;) {
      const std::uint32_t columns = stocked(warp);
      if (columns == 0) return;
      start = (start + 11) % width;
      if (path == no_path) path = claim(next_bit(columns, start), warp.lane());
    }
  }

 private:
  struct alignas(8) Column {
    std::uint32_t halves[2];
  };

  // The first set bit from `start` downward, round the end. `bits` is not zero.
  static WARPATH_FUNCTION std::uint32_t next_bit(std::uint32_t bits, std::uint32_t start) {
    const std::uint32_t below = bits & ~(~1U << start);
    return highest_bit(below != 0 ? below : bits);
  }

  // Lanes that come to one column start at different bits of it.
  WARPATH_FUNCTION std::uint32_t claim(std::uint32_t column, std::uint32_t start) {
    const std::uint64_t both = peek_both(columns_[column].halves);
    if (both == 0) return no_path;
    const auto lower = static_cast<std::uint32_t>(both);
    const std::uint32_t half = lower == 0 ? 1 : 0;
    const std::uint32_t bit = next_bit(lower == 0 ? static_cast<std::uint32_t>(both >> 32) : lower, start);
    const bool won = acquire_bits(&columns_[column].halves[half], 1U << bit) != 0;
    return won ? (32 * half + bit) * width + column : no_path;
  }

  Column columns_[width];
};

}  // namespace warpath
