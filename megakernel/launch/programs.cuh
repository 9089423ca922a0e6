// What precompiled and specialised GPU kernels have in common.
#pragma once

#include "megakernel/launch/entries.h"
#include "megakernel/warp/cuda_warp.cuh"

namespace warpath {

template <typename Program, bool counting>
__device__ __forceinline__ void run_program(const Launch& launch) {
  std::conditional_t<counting, CountingWarp<CudaWarp>, CudaWarp> warp;
  Program::run(warp, launch);
  if constexpr (counting) warp.add_to(launch.counters->tallies);
}

constexpr int register_cap(Role role, int registers, int shade_registers) {
  constexpr int helper_registers = 40;
  return role == Role::main ? registers : role == Role::shade ? shade_registers : helper_registers;
}

template <Scheduler scheduler, typename Kernel>
constexpr KernelFacts facts_of() {
  KernelFacts facts{sizeof(typename Tracer<Kernel>::Memory), Kernel::shared_stack ? bvh::shared_stack_bytes : 0,
                    scheduler == Scheduler::wavefront && sorts_wave<Kernel>};
  if constexpr (requires { MainProgram<scheduler, Kernel>::planned_bytes; }) {
    facts.stack_bytes = MainProgram<scheduler, Kernel>::planned_bytes;
  }
  return facts;
}

}  // namespace warpath
