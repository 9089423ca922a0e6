#include "host/backend/develop_task.h"

namespace warpath {
namespace {

__global__ void develop_kernel(const __grid_constant__ DevelopTask task) {
  const std::uint32_t pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel < task.pixels()) task.run(pixel);
}

}  // namespace

const void* develop_kernel_address() { return reinterpret_cast<const void*>(&develop_kernel); }

}  // namespace warpath
