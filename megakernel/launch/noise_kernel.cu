#include "megakernel/launch/noise_kernel.h"
#include "megakernel/path/noise.h"

namespace warpath {
namespace {

__global__ void noise_kernel(const NoiseLaunch launch) {
  std::uint64_t sum = 0;
  for (std::uint32_t pixel = blockIdx.x * blockDim.x + threadIdx.x; pixel < launch.film.pixels;
       pixel += gridDim.x * blockDim.x) {
    sum += pixel_noise(launch.film, pixel, launch.samples_per_half);
  }
  atomic_add(launch.total, sum);
}

}  // namespace

const void* noise_kernel_address() { return reinterpret_cast<const void*>(&noise_kernel); }

}  // namespace warpath
