#include "host/backend/cpu_gbuffer.h"

#include <tbb/parallel_for.h>

#include "host/backend/gbuffer_task.h"

namespace warpath {

void trace_gbuffer_on_cpu(const GBufferTask& task) {
  const auto run = task.layout == TreeLayout::bvh2   ? &GBufferTask::run<ExactMath, bvh::Node2>
                   : task.layout == TreeLayout::bvh4 ? &GBufferTask::run<ExactMath, bvh::Node4>
                                                     : &GBufferTask::run<ExactMath, bvh::Node8>;
  tbb::parallel_for(std::uint32_t{0}, task.jobs.count, [&](std::uint32_t index) { (task.*run)(index); });
}

}  // namespace warpath
