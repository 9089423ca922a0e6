// The GPU's entry points.
#pragma once

#include "megakernel/launch/entries.h"
#include "megakernel/launch/variants.h"
#include "megakernel/warp/cuda_warp.cuh"

namespace warpath {

template <typename Program, int registers, bool counting>
__global__ void __maxnreg__(registers) kernel(const __grid_constant__ Launch launch) {
  std::conditional_t<counting, CountingWarp<CudaWarp>, CudaWarp> warp;
  Program::run(warp, launch);
  if constexpr (counting) warp.add_to(launch.counters->tallies);
}

template <int registers, int shade_registers, bool counting>
struct CudaEntries {
  static constexpr int helper_registers = 40;

  template <typename Program, Role role>
  static const void* entry() {
    constexpr int cap = role == Role::main ? registers : role == Role::shade ? shade_registers : helper_registers;
    return reinterpret_cast<const void*>(&kernel < Program, cap, counting && role != Role::helper >);
  }
};

template <Scheduler scheduler, typename Kernel>
constexpr int planned_bytes() {
  if constexpr (scheduler == Scheduler::persistent) return Persistent<Kernel>::planned_bytes;
  if constexpr (scheduler == Scheduler::exchange) return Exchange<Kernel>::planned_bytes;
  return sizeof(typename Tracer<Kernel>::Memory);
}

template <Scheduler scheduler, Features features, typename Math, typename Node, int registers, Extra extra>
CompiledKernels compiled_kernels() {
  using Kernel = KernelTraits<features, Math, Node, extra == Extra::shared_stack>;
  constexpr int shade_registers = features == feature::matte ? 64 : 96;
  return {entries_of<scheduler, Kernel, CudaEntries<registers, shade_registers, extra == Extra::counting>>(),
          planned_bytes<scheduler, Kernel>(), Kernel::shared_stack ? bvh::shared_stack_bytes : 0};
}

}  // namespace warpath
