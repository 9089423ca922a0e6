#include <cstring>
#include <numeric>

#include <warpath/frames.h>

#include "host/backend/cuda_calls.h"
#include "host/backend/current_gpu.h"

namespace warpath {

std::uint64_t DeviceArray::bytes() const {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{type == ElementType::uint8 ? 1U : 4U},
                         std::multiplies());
}

void DeviceArray::copy_to_host(void* target) const {
  if (!gpu) {
    std::memcpy(target, data.get(), bytes());
    return;
  }
  const CurrentGpu current(*gpu);
  check(cudaMemcpy(target, data.get(), bytes(), cudaMemcpyDeviceToHost), "copying memory");
}

}  // namespace warpath
