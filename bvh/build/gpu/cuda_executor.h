// The executor's work on the calling thread's current GPU, in the given stream. A failure throws DeviceFault.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

namespace warpath::bvh::gpu {

// Two arrays of each. The first holds the input, and afterwards the output.
struct SortArrays {
  std::uint64_t* keys[2];
  std::uint32_t* values[2];
};

namespace on_cuda {

void check(cudaError_t status);

// Compiled for each stage that a .cu file lists; see run_threads.cuh.
template <typename Stage>
void run(cudaStream_t stream, std::uint32_t count, const Stage& stage);

// The host's memory is no longer in use when these return.
void upload(cudaStream_t stream, void* target, const void* source, std::size_t bytes);
void download(cudaStream_t stream, void* target, const void* source, std::size_t bytes);

void fill(cudaStream_t stream, void* target, int byte, std::size_t bytes);
void wait(cudaStream_t stream);

void sort(cudaStream_t stream, SortArrays& arrays, std::uint32_t count, void* temp, std::size_t bytes);
void exclusive_scan(cudaStream_t stream, std::uint32_t* words, std::uint32_t count, void* temp, std::size_t bytes);

}  // namespace on_cuda
}  // namespace warpath::bvh::gpu
