// Choosing among the compiled kernels, and sizing a launch from the SM count and CUDA's occupancy calculator.
#pragma once

#include "host/backend/device.h"

namespace warpath {

// `gpu` is the current one.
ChosenKernel choose_cuda_kernel(const Gpu& gpu, bool exact, const KernelRequest& request);

std::vector<int> cuda_register_caps(bool exact, const KernelRequest& request);

}  // namespace warpath
