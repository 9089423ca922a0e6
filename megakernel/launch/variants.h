// The compiled kernels, as the host sees them.
#pragma once

#include <span>

#include "bvh/layout/nodes.h"
#include "bvh/math/policy.h"
#include "megakernel/launch/entry_points.h"
#include "megakernel/scene/features.h"

namespace warpath {

enum class Extra { plain, shared_stack, counting };

// Each entry is for cudaLaunchKernel(), with one argument of type Launch.
struct CompiledKernels {
  Entries entries;
  int stack_bytes;   // of a thread's local memory: its stacks, and what it sets aside there by design
  int shared_bytes;  // for each thread
};

struct Variant {
  Scheduler scheduler;
  Features features;
  bool exact;
  int node_width;
  int registers;  // the cap
  Extra extra;
  CompiledKernels kernels;
};

std::span<const Variant> variants();

// Defined in that variant's object file.
template <Scheduler scheduler, Features features, typename Math, typename Node, int registers, Extra extra>
CompiledKernels compiled_kernels();

}  // namespace warpath
