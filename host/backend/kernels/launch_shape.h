// Sizes a kernel's launch on a GPU: its block, shared memory and paths, and the blocks that fill every SM.
#pragma once

#include "host/backend/kernels/kernel_spec.h"
#include "megakernel/launch/variants.h"

namespace warpath {

// `spec` describes `kernels`, and `gpu` is the current one. A shape in `tuning` that does not fit is refused; but for a
// `substitute`, which needs more registers than the kernel that was wanted, it is reduced, and the report has a note.
ChosenKernel shape_launch(const Gpu& gpu, const KernelSpec& spec, const CompiledKernels& kernels, const Tuning& tuning,
                          bool substitute);

// Appends a sentence to the report's note.
void add_note(LaunchReport& report, const std::string& note);

}  // namespace warpath
