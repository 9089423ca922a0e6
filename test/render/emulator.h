// Warps of 32 fibers that meet at each vote, so that a scheduler's real loop runs without a GPU.
//
// Between two votes, lanes run one at a time in a seeded order, and warps take turns at random. It shows neither
// memory ordering nor spills.
#pragma once

#include <functional>
#include <source_location>
#include <stdexcept>

#include "megakernel/warp/warp.h"

namespace warpath::test {

// Lanes met at different places, one left early, a warp left others waiting for it, or the votes ran out.
struct EmulationFault : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Lane;

class EmulatedWarp {
 public:
  static constexpr int width = 32;

  EmulatedWarp(Lane& lane, int index, WarpPosition place, void* memory)
      : state_(lane), index_(index), place_(place), memory_(memory) {}

  int lane() const { return index_; }
  WarpPosition position() const { return place_; }
  std::uint32_t ballot(bool vote, std::source_location where = std::source_location::current());
  std::uint32_t shuffle(std::uint32_t word, int lane, std::source_location where = std::source_location::current());
  void sync_lanes(std::source_location where = std::source_location::current()) { ballot(false, where); }
  void sync_block(std::source_location where = std::source_location::current()) { sync_grid(where); }
  void sync_grid(std::source_location where = std::source_location::current());
  void* shared_memory() const { return memory_; }
  void pause() const {}

  // Each vote takes a microsecond.
  std::uint32_t clock() const;

 private:
  Lane& state_;
  int index_;
  WarpPosition place_;
  void* memory_;
};

struct Emulation {
  int warps = 1;
  std::uint64_t seed = 0;
  std::uint64_t most_votes = 2000000;
  WarpPosition block{};  // these warps are one of so many such blocks
  void* shared_memory = nullptr;
  bool uneven = false;  // some warps take their turns far more seldom than others
};

// Every lane of every warp runs `kernel`.
void emulate(const Emulation& emulation, const std::function<void(EmulatedWarp&)>& kernel);

}  // namespace warpath::test
