// The entry points of a precompiled kernel.
#pragma once

#include "megakernel/launch/programs.cuh"
#include "megakernel/launch/variants.h"

namespace warpath {

template <typename Program, int registers>
__global__ void __maxnreg__(registers) kernel(const __grid_constant__ Launch launch) {
  run_program<Program, false>(launch);
}

template <int registers, int shade_registers>
struct CudaEntries {
  template <typename Program, Role role>
  static const void* entry() {
    constexpr int cap = register_cap(role, registers, shade_registers);
    return reinterpret_cast<const void*>(&kernel<Program, cap>);
  }
};

template <Scheduler scheduler, Features features, typename Math, typename Node, int registers, StackIn stack>
CompiledKernels compiled_kernels() {
  using Kernel = KernelTraits<features, Math, Node, stack == StackIn::shared>;
  return {entries_of<scheduler, Kernel, CudaEntries<registers, default_shade_registers(features)>>(),
          facts_of<scheduler, Kernel>()};
}

}  // namespace warpath
