#include "host/backend/guide_build_task.h"
#include "host/backend/pilot_task.h"

namespace warpath {
namespace {

template <typename Math>
__global__ void __launch_bounds__(pilot_block, 5) pilot_kernel(const __grid_constant__ PilotTask task) {
  const std::uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < task.count()) task.run<Math>(index);
}

__global__ void guide_build_kernel(const __grid_constant__ GuideBuildTask task) {
  const std::uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < task.count()) task.run(index);
}

}  // namespace

const void* pilot_kernel_address(bool exact) {
  return reinterpret_cast<const void*>(exact ? &pilot_kernel<ExactMath> : &pilot_kernel<FastMath>);
}

const void* guide_build_kernel_address() { return reinterpret_cast<const void*>(&guide_build_kernel); }

}  // namespace warpath
