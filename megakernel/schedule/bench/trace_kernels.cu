#include "bvh/math/policy.h"
#include "megakernel/schedule/bench/packet.h"
#include "megakernel/schedule/bench/per_ray.h"
#include "megakernel/schedule/bench/trace_kernels.h"
#include "megakernel/warp/cuda_warp.cuh"

namespace warpath {
namespace {

// No register cap, so that no form loses to spills.
template <TraceForm form, typename Traits>
__global__ void trace_kernel(const __grid_constant__ TraceLaunch launch) {
  CudaWarp warp;
  if constexpr (form == TraceForm::persistent) {
    trace_persistent<Traits>(warp, launch);
  } else if constexpr (form == TraceForm::plain) {
    trace_plain<Traits>(warp, launch);
  } else {
    trace_packet<Traits>(warp, launch);
  }
}

struct GpuEntries {
  template <TraceForm form, typename Node>
  static const void* of(const TraceKernel& kernel) {
    const auto entry = kernel.counts      ? &trace_kernel<form, TraceTraits<ExactMath, Node, true, true>>
                       : kernel.exact     ? &trace_kernel<form, TraceTraits<ExactMath, Node, true>>
                       : kernel.two_level ? &trace_kernel<form, TraceTraits<FastMath, Node, true>>
                                          : &trace_kernel<form, TraceTraits<FastMath, Node, false>>;
    return reinterpret_cast<const void*>(entry);
  }
};

}  // namespace

const void* trace_kernel_address(const TraceKernel& kernel) {
  return kernel.form == TraceForm::packet ? GpuEntries::of<TraceForm::packet, bvh::Node2>(kernel)
                                          : per_ray_entry<GpuEntries>(kernel);
}

}  // namespace warpath
