// A real warp of 32 threads, in a one-dimensional block and grid.
#pragma once

#include "megakernel/warp/warp.h"

namespace warpath {

struct CudaWarp {
  static constexpr int width = 32;
  static constexpr std::uint32_t all_lanes = 0xFFFFFFFFU;

  __device__ int lane() const { return static_cast<int>(threadIdx.x % width); }

  __device__ WarpPlace place() const {
    return {blockIdx.x * (blockDim.x / width) + threadIdx.x / width, gridDim.x * (blockDim.x / width)};
  }

  __device__ std::uint32_t ballot(bool vote) const { return __ballot_sync(all_lanes, vote); }
  __device__ std::uint32_t from_lane(std::uint32_t word, int lane) const { return __shfl_sync(all_lanes, word, lane); }
  __device__ std::uint32_t from_first_lane(std::uint32_t word) const { return from_lane(word, 0); }
  __device__ void meet_grid() const;  // in cuda_grid_sync.cuh

  __device__ std::uint32_t clock() const {
    std::uint64_t nanoseconds = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return static_cast<std::uint32_t>(nanoseconds / 1000);
  }
};

}  // namespace warpath
