// The precompiled kernels, as the host sees them.
#pragma once

#include <span>

#include "bvh/layout/nodes.h"
#include "bvh/math/policy.h"
#include "megakernel/launch/entry_points.h"
#include "megakernel/scene/features.h"

namespace warpath {

enum class StackIn { local, shared };

// Each entry is for cudaLaunchKernel(), with one argument of type Launch.
struct CompiledKernels {
  Entries entries;
  KernelFacts facts;
};

struct Variant {
  Scheduler scheduler;
  Features features;
  bool exact;
  int node_width;
  int registers;  // the cap
  bool shared_stack;
  CompiledKernels kernels;
};

// The cap of the wavefront's shading kernel.
constexpr int default_shade_registers(Features features) { return feature::serves(feature::matte, features) ? 64 : 96; }

std::span<const Variant> variants();

// Defined in that variant's object file.
template <Scheduler scheduler, Features features, typename Math, typename Node, int registers, StackIn stack>
CompiledKernels compiled_kernels();

}  // namespace warpath
