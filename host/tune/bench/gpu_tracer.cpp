#include <memory>

#include "host/backend/cuda_calls.h"
#include "host/tune/bench/tracer.h"

namespace warpath {
namespace {

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event), "making a timer");
  return {event, cudaEventDestroy};
}

unsigned resident_blocks(const void* address) {
  int gpu = 0;
  int per_sm = 0;
  check(cudaGetDevice(&gpu), "sizing the launch");
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, address, trace_block, 0), "sizing the launch");
  return attribute_of(gpu, cudaDevAttrMultiProcessorCount) * per_sm;
}

double time_launch(const void* address, unsigned blocks, TraceLaunch launch, cudaStream_t stream) {
  const Event start = make_event();
  const Event end = make_event();
  void* argument = &launch;
  check(cudaEventRecord(start.get(), stream), "starting a timer");
  check(cudaLaunchKernel(address, dim3(blocks), dim3(trace_block), &argument, 0, stream), "launching a traversal");
  check(cudaEventRecord(end.get(), stream), "stopping a timer");
  check(cudaEventSynchronize(end.get()), "tracing rays");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "reading a timer");
  return 1e-3 * milliseconds;
}

}  // namespace

BenchTracer gpu_tracer(const TraceKernel& kernel, void* stream) {
  const void* address = trace_kernel_address(kernel);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, address), "loading a traversal");
  const auto run = [=, resident = resident_blocks(address)](const TraceLaunch& launch) {
    const unsigned covering = (launch.count + trace_block - 1) / trace_block;
    return time_launch(address, kernel.form == TraceForm::persistent ? resident : covering, launch,
                       static_cast<cudaStream_t>(stream));
  };
  return {run, attributes.numRegs};
}

}  // namespace warpath
