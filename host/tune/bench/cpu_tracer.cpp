#include <tbb/task_arena.h>

#include "bvh/math/policy.h"
#include "host/system/stopwatch.h"
#include "host/tune/bench/in_parallel.h"
#include "host/tune/bench/tracer.h"
#include "megakernel/schedule/bench/per_ray.h"
#include "megakernel/warp/serial_warp.h"

namespace warpath {
namespace {

template <TraceForm form, typename Traits>
void trace_all(const TraceLaunch& launch) {
  const std::uint32_t warps = form == TraceForm::plain ? launch.count : tbb::this_task_arena::max_concurrency();
  in_parallel(warps, [&](std::uint32_t first, std::uint32_t end) {
    for (std::uint32_t index = first; index < end; ++index) {
      SerialWarp warp{{index, warps}};
      if constexpr (form == TraceForm::plain) {
        trace_plain<Traits>(warp, launch);
      } else {
        trace_persistent<Traits>(warp, launch);
      }
    }
  });
}

struct CpuEntries {
  template <TraceForm form, typename Node>
  static auto of(const TraceKernel& kernel) {
    // A single lane takes the same steps in either form, so one counting build serves both.
    return kernel.counts ? &trace_all<TraceForm::persistent, TraceTraits<ExactMath, Node, true, true>>
                         : &trace_all<form, TraceTraits<ExactMath, Node, true>>;
  }
};

}  // namespace

BenchTracer cpu_tracer(const TraceKernel& kernel) {
  return {[entry = per_ray_entry<CpuEntries>(kernel)](const TraceLaunch& launch) {
    const Stopwatch stopwatch;
    entry(launch);
    return stopwatch.seconds();
  }};
}

}  // namespace warpath
