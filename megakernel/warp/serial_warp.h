// A warp of one lane: a thread of the CPU backend.
#pragma once

#include <chrono>

#include "megakernel/warp/warp.h"

namespace warpath {

struct SerialWarp {
  static constexpr int width = 1;

  int lane() const { return 0; }
  std::uint32_t ballot(bool vote) const { return vote ? 1 : 0; }
  std::uint32_t from_first_lane(std::uint32_t word) const { return word; }

  // A tick is a microsecond.
  std::uint32_t clock() const {
    return static_cast<std::uint32_t>(std::chrono::steady_clock::now().time_since_epoch() /
                                      std::chrono::microseconds(1));
  }
};

}  // namespace warpath
