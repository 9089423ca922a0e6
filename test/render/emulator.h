// Warps of 32 fibers that synchronise at each vote, so that a scheduler's real loop runs without a GPU.
//
// Lanes run one at a time in a seeded order, each up to its next vote or atomic operation, and warps take turns at
// random. So another lane can come between a lane's load and its claim. The emulator shows neither weak memory ordering
// nor register spills.
#pragma once

#include <functional>
#include <source_location>
#include <stdexcept>

#include "megakernel/warp/warp.h"

namespace warpath::test {

// Lanes voted at different places, a lane left early, a warp left others waiting, or the limit on votes was reached.
struct EmulationFault : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Lane;

class EmulatedWarp {
 public:
  static constexpr int width = 32;

  EmulatedWarp(Lane& lane, int index, WarpPosition position, void* memory)
      : state_(lane), index_(index), position_(position), memory_(memory) {}

  int lane() const { return index_; }
  WarpPosition position() const { return position_; }
  std::uint32_t ballot(bool vote, std::source_location where = std::source_location::current());
  std::uint32_t shuffle(std::uint32_t word, int lane, std::source_location where = std::source_location::current());
  void sync_lanes(std::source_location where = std::source_location::current()) { ballot(false, where); }
  void sync_block(std::source_location where = std::source_location::current()) { sync_grid(where); }
  void sync_grid(std::source_location where = std::source_location::current());
  void* shared_memory() const { return memory_; }
  void pause() const {}

  // See allow_lane_switch().
  void switch_lanes();
  std::uint32_t atomic_operations() const;  // of this lane so far

  // Each vote takes a microsecond.
  std::uint32_t clock() const;

 private:
  Lane& state_;
  int index_;
  WarpPosition position_;
  void* memory_;
};

struct Emulation {
  int warps = 1;
  std::uint64_t seed = 0;
  std::uint64_t max_votes = 2000000;
  WarpPosition block{};  // the position of this block in its launch
  void* shared_memory = nullptr;
  bool uneven = false;  // some warps run far less often than others
};

// Every lane of every warp runs `kernel`.
void emulate(const Emulation& emulation, const std::function<void(EmulatedWarp&)>& kernel);

}  // namespace warpath::test
