// A real warp of 32 threads, in a one-dimensional block and grid.
#pragma once

#include "megakernel/warp/warp.h"

namespace warpath {

struct CudaWarp {
  static constexpr int width = 32;
  static constexpr std::uint32_t all_lanes = 0xFFFFFFFFU;

  // The shuffle changes nothing, but tells the compiler that all lanes have the same value.
  std::uint32_t in_block;
  __device__ CudaWarp() : in_block(__shfl_sync(all_lanes, threadIdx.x / width, 0)) {}

  __device__ int lane() const { return static_cast<int>(threadIdx.x % width); }

  __device__ WarpPosition position() const {
    const std::uint32_t warps = blockDim.x / width;
    return {blockIdx.x * warps + in_block, gridDim.x * warps, blockIdx.x, in_block, warps};
  }

  __device__ std::uint32_t ballot(bool vote) const { return __ballot_sync(all_lanes, vote); }
  __device__ std::uint32_t shuffle(std::uint32_t word, int lane) const { return __shfl_sync(all_lanes, word, lane); }
  __device__ void sync_lanes() const { __syncwarp(); }
  __device__ void sync_block() const { __syncthreads(); }
  __device__ void sync_grid() const;  // in cuda_grid_sync.cuh

  __device__ void* shared_memory() const {
    extern __shared__ uint4 block_rows[];
    return block_rows;
  }

  __device__ void pause() const {
#if __CUDA_ARCH__ >= 700
    __nanosleep(100);
#endif
  }

  __device__ std::uint32_t clock() const {
    std::uint64_t nanoseconds = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return static_cast<std::uint32_t>(nanoseconds / 1000);
  }
};

}  // namespace warpath
