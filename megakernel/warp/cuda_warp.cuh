// A real warp of 32 threads, in a one-dimensional block.
#pragma once

#include "megakernel/warp/cuda_clock.h"
#include "megakernel/warp/warp.h"

namespace warpath {

struct CudaWarp {
  static constexpr int width = 32;
  static constexpr std::uint32_t all_lanes = 0xFFFFFFFFU;

  __device__ int lane() const { return static_cast<int>(threadIdx.x % width); }
  __device__ std::uint32_t ballot(bool vote) const { return __ballot_sync(all_lanes, vote); }
  __device__ std::uint32_t from_first_lane(std::uint32_t word) const { return __shfl_sync(all_lanes, word, 0); }

  __device__ std::uint32_t clock() const {
    return static_cast<std::uint32_t>(static_cast<std::uint64_t>(clock64()) / cycles_per_tick);
  }
};

}  // namespace warpath
