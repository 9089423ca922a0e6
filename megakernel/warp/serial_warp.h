// A warp of one lane: a thread of the CPU backend.
#pragma once

#include <barrier>
#include <chrono>

#include "megakernel/warp/warp.h"

namespace warpath {

struct SerialWarp {
  static constexpr int width = 1;

  WarpPosition own_position{};
  std::barrier<>* grid = nullptr;  // only a cooperative launch needs one
  void* memory = nullptr;          // of its block, in which it is alone

  int lane() const { return 0; }
  WarpPosition position() const { return own_position; }
  std::uint32_t ballot(bool vote) const { return vote ? 1 : 0; }
  std::uint32_t shuffle(std::uint32_t word, int /*lane*/) const { return word; }
  void* shared_memory() const { return memory; }
  void pause() const {}
  void sync_lanes() const {}
  void sync_block() const {}
  void sync_grid() const { grid->arrive_and_wait(); }

  std::uint32_t clock() const {
    return static_cast<std::uint32_t>(std::chrono::steady_clock::now().time_since_epoch() /
                                      std::chrono::microseconds(1));
  }
};

}  // namespace warpath
