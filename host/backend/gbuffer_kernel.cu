#include "host/backend/gbuffer_task.h"

namespace warpath {
namespace {

template <typename Math, typename Node>
__global__ void __launch_bounds__(gbuffer_block, 8) gbuffer_kernel(const __grid_constant__ GBufferTask task) {
  const std::uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < task.jobs.count) task.run<Math, Node>(index);
}

template <typename Node>
const void* address_on(bool exact) {
  return reinterpret_cast<const void*>(exact ? &gbuffer_kernel<ExactMath, Node> : &gbuffer_kernel<FastMath, Node>);
}

}  // namespace

const void* gbuffer_kernel_address(TreeLayout layout, bool exact) {
  if (layout == TreeLayout::bvh2) return address_on<bvh::Node2>(exact);
  return layout == TreeLayout::bvh4 ? address_on<bvh::Node4>(exact) : address_on<bvh::Node8>(exact);
}

}  // namespace warpath
