// The G-buffer's kernel for the CPU.
#pragma once

namespace warpath {

struct GBufferTask;

// On the threads of the current arena.
void trace_gbuffer_on_cpu(const GBufferTask& task);

}  // namespace warpath
