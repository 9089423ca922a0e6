// The GPU's entry point into the persistent scheduler.
#pragma once

#include "megakernel/launch/variants.h"
#include "megakernel/schedule/persistent.h"
#include "megakernel/warp/cuda_warp.cuh"

namespace warpath {

template <typename Kernel, int registers>
__global__ void __maxnreg__(registers) persistent_kernel(const __grid_constant__ Launch launch) {
  CudaWarp warp;
  run_persistent<Kernel>(warp, launch);
}

template <typename Kernel, int registers>
const void* kernel_address() {
  return reinterpret_cast<const void*>(&persistent_kernel<Kernel, registers>);
}

}  // namespace warpath
