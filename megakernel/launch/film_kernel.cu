#include "megakernel/launch/film_kernel.h"

namespace warpath {
namespace {

__global__ void film_kernel(const FilmLaunch launch) {
  std::uint64_t sum = 0;
  for (std::uint32_t pixel = blockIdx.x * blockDim.x + threadIdx.x; pixel < launch.summary.film.pixels;
       pixel += gridDim.x * blockDim.x) {
    sum += launch.summary.of_pixel(pixel);
  }
  atomic_add(launch.total, sum);
}

}  // namespace

const void* film_kernel_address() { return reinterpret_cast<const void*>(&film_kernel); }

}  // namespace warpath
