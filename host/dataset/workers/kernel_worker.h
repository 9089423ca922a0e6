// Compiling one GPU kernel in a process of its own. NVRTC keeps over 100 MB in a process that has used it.
#pragma once

#include <filesystem>

#include "host/backend/kernels/kernel_compiler.h"

namespace warpath::dataset {

class Channel;

// From now on, `compiler` starts `program` for each kernel that is not cached.
void compile_kernels_in_workers(KernelCompiler& compiler, const std::filesystem::path& program);

// The worker's side.
void serve_kernel(Channel& channel);

}  // namespace warpath::dataset
