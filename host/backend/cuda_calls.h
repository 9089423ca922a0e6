// Checking calls into CUDA, and asking it about GPUs.
#pragma once

#include <string_view>

#include <cuda_runtime_api.h>

#include <warpath/device.h>

namespace warpath {

// Throws an error of Kind::system. `doing` completes "the GPU failed while".
void check(cudaError_t status, std::string_view doing);

int attribute_of(int gpu, cudaDeviceAttr attribute);

// Counts the GPUs and gives each its index, but does not start any.
GpuList count_gpus();

// Starts the GPU, to see whether the kernels load on it.
Gpu probe_gpu(int index);

}  // namespace warpath
