// Counts the active lanes at each step. With any warp but a CountingWarp, tally() compiles to nothing.
#pragma once

#include "megakernel/warp/atomic.h"
#include "megakernel/warp/warp.h"

namespace warpath {

enum class Work { node, triangle, shade };
inline constexpr int kinds_of_work = 3;

// A step in which no lane has work does not count.
struct Tally {
  std::uint64_t steps;
  std::uint64_t lanes;
};

template <WarpLike Warp>
struct CountingWarp : Warp {
  Tally tallies[kinds_of_work]{};

  WARPATH_FUNCTION void add_to(Tally* totals) const {
    for (int kind = 0; kind < kinds_of_work && this->lane() == 0; ++kind) {
      atomic_add(&totals[kind].steps, tallies[kind].steps);
      atomic_add(&totals[kind].lanes, tallies[kind].lanes);
    }
  }
};

// All lanes call this together.
template <WarpLike Warp>
WARPATH_FUNCTION void tally(Warp& warp, Work work, bool has_work) {
  if constexpr (requires { warp.tallies; }) {
    const int lanes = count_bits(warp.ballot(has_work));
    warp.tallies[static_cast<int>(work)].steps += lanes > 0 ? 1 : 0;
    warp.tallies[static_cast<int>(work)].lanes += lanes;
  }
}

}  // namespace warpath
