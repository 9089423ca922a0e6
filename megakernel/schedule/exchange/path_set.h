// A lock-free set of a block's paths, through which its warps pass paths to each other.
//
// A path is one bit. Setting the bit gives the path away, and the lane that clears the bit owns the path. So a set
// cannot overflow, and each operation is a single atomic step that no other warp has to wait for.
#pragma once

#include "megakernel/schedule/common/memory_needs.h"
#include "megakernel/warp/atomic.h"
#include "megakernel/warp/warp.h"

namespace warpath {

inline constexpr std::uint32_t no_path = 0xFFFFFFFFU;

// Path p is bit p / width of column p % width, so that each lane can start in a column of its own.
template <int width>
class PathSet {
 public:
  // Fills the set with the paths below `depth` x width. One warp does this before any other uses the set.
  template <WarpLike Warp>
  WARPATH_FUNCTION void reset(const Warp& warp, std::uint32_t depth) {
    const std::uint64_t bits = depth == 0 ? 0 : ~std::uint64_t{0} >> (max_paths_per_lane - depth);
    columns_[warp.lane()] = {static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)};
  }

  // The path's next owner sees everything that this lane has written so far.
  template <WarpLike Warp>
  WARPATH_FUNCTION void give(Warp& warp, std::uint32_t path) {
    const std::uint32_t bit = path / width;
    release_bits(warp, &columns_[path % width].words[bit / 32], 1U << bit % 32);
  }

  // All lanes call this together. Returns the mask of the columns that hold a path.
  template <WarpLike Warp>
  WARPATH_FUNCTION std::uint32_t occupied_columns(Warp& warp) {
    const WordPair column = load_relaxed(warp, &columns_[warp.lane()]);
    return warp.ballot((column.words[0] | column.words[1]) != 0);
  }

  // All lanes call this together. A lane whose `path` is no_path tries up to `tries` times to get one; it can lose a
  // claim to another lane.
  template <WarpLike Warp>
  WARPATH_FUNCTION void take(Warp& warp, std::uint32_t& path, int tries) {
    if (path == no_path) path = claim(warp, warp.lane());
    for (std::uint32_t start = warp.lane(); --tries > 0 && warp.ballot(path == no_path) != 0;) {
      const std::uint32_t columns = occupied_columns(warp);
      if (columns == 0) return;
      start = (start + 11) % width;
      if (path == no_path) path = claim(warp, next_bit(columns, start));
    }
  }

 private:
  // Searches cyclically downward from bit `start` for a set bit. `bits` must not be zero.
  static WARPATH_FUNCTION std::uint32_t next_bit(std::uint32_t bits, std::uint32_t start) {
    const std::uint32_t below = bits & ~(~1U << start);
    return highest_bit(below != 0 ? below : bits);
  }

  // Lanes that come to the same column start at different bits, so that they seldom claim the same path.
  template <WarpLike Warp>
  WARPATH_FUNCTION std::uint32_t claim(Warp& warp, std::uint32_t column) {
    const auto [words] = load_relaxed(warp, &columns_[column]);
    if ((words[0] | words[1]) == 0) return no_path;
    const std::uint32_t half = words[0] == 0 ? 1 : 0;
    const std::uint32_t bit = next_bit(words[0] == 0 ? words[1] : words[0], warp.lane());
    const bool won = acquire_bits(warp, &columns_[column].words[half], 1U << bit) != 0;
    return won ? (32 * half + bit) * width + column : no_path;
  }

  WordPair columns_[width];
};

}  // namespace warpath
