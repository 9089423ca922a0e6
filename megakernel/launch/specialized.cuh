// The entry points of a kernel that NVRTC compiles. The source that includes this file first defines, in namespace
// warpath::specialized, the type Kernel and the constants scheduler, registers, shade_registers and counting.
#pragma once

#include "megakernel/launch/programs.cuh"

#define WARPATH_ENTRY(name, Program, role)                                               \
  extern "C" __global__ void __maxnreg__(register_cap(role, registers, shade_registers)) \
      name(const __grid_constant__ Launch launch) {                                      \
    run_program<Program, counting && role != Role::helper>(launch);                      \
  }

namespace warpath::specialized {

extern "C" __device__ const KernelFacts warpath_facts = facts_of<scheduler, Kernel>();

using Main = MainProgram<scheduler, Kernel>;
WARPATH_ENTRY(warpath_main, Main, Role::main)

#ifdef WARPATH_WAVEFRONT
WARPATH_ENTRY(warpath_advance, AdvanceWave, Role::helper)
WARPATH_ENTRY(warpath_begin, BeginWave<Kernel>, Role::helper)
WARPATH_ENTRY(warpath_sort, SortWave<Kernel>, Role::helper)
WARPATH_ENTRY(warpath_shade, ShadeWave<Kernel>, Role::shade)
#endif

}  // namespace warpath::specialized
