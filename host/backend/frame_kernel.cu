#include "host/backend/frame_task.h"

namespace warpath {
namespace {

__global__ void frame_kernel(const __grid_constant__ FrameTask task) {
  // Constant memory serves a warp one address at a time, and each lane searches the table in its own place.
  __shared__ DisplayTransform display;
  for (std::size_t code = threadIdx.x; code < display.encoder.thresholds.size(); code += blockDim.x)
    display.encoder.thresholds[code] = task.display.encoder.thresholds[code];
  if (threadIdx.x == 0) {
    display.gain = task.display.gain;
    display.tone_map = task.display.tone_map;
    display.balance = task.display.balance;
  }
  __syncthreads();
  for (std::uint32_t pixel = blockIdx.x * blockDim.x + threadIdx.x; pixel < task.pixels();
       pixel += gridDim.x * blockDim.x) {
    task.run(pixel, display);
  }
}

}  // namespace

const void* frame_kernel_address() { return reinterpret_cast<const void*>(&frame_kernel); }

}  // namespace warpath
