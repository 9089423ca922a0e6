// One kernel of `warpath bench`, ready to be launched and timed on one kind of device.
#pragma once

#include <functional>

#include "megakernel/schedule/bench/trace_kernels.h"
#include "megakernel/schedule/bench/trace_launch.h"

namespace warpath {

struct BenchTracer {
  std::function<double(const TraceLaunch&)> run;  // returns its seconds, once it is done
  int registers = 0;
};

// On the threads of the current arena, each a warp of one lane, in exact arithmetic. It has no packets.
BenchTracer cpu_tracer(const TraceKernel& kernel);

// On the current GPU, in that cudaStream_t.
BenchTracer gpu_tracer(const TraceKernel& kernel, void* stream);

}  // namespace warpath
