// The definition of on_cuda::run(), for the files that list its stages.
#pragma once

#include "bvh/build/gpu/cuda_executor.h"

namespace warpath::bvh::gpu::on_cuda {

inline constexpr std::uint32_t block_threads = 128;

template <typename Stage>
__global__ void __launch_bounds__(block_threads) run_threads(std::uint32_t count, const __grid_constant__ Stage stage) {
  if (const std::uint32_t index = blockIdx.x * block_threads + threadIdx.x; index < count) stage(index);
}

// Only cuda_executor.cu has stages of workgroups, and defines this.
template <typename Stage>
void launch_workgroups(cudaStream_t stream, std::uint32_t count, const Stage& stage);

template <typename Stage>
void run(cudaStream_t stream, std::uint32_t count, const Stage& stage) {
  if constexpr (requires { typename Stage::Scratch; }) {
    launch_workgroups(stream, count, stage);
  } else {
    run_threads<<<(count - 1) / block_threads + 1, block_threads, 0, stream>>>(count, stage);
  }
  check(cudaGetLastError());
}

}  // namespace warpath::bvh::gpu::on_cuda
