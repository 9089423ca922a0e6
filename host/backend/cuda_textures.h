// Textures for the GPU's texture units: an array for each size of image, and an object for each way to read one.
#pragma once

#include <cuda_runtime_api.h>

#include "host/backend/device.h"

namespace warpath {

struct TextureTarget {
  int gpu;  // must be current
  cudaStream_t stream;
  MemoryTracker& memory;
};

// As Device::bind_textures().
std::vector<Allocation> bind_cuda_textures(std::span<TextureRecord> records, std::span<const std::uint8_t> texels,
                                           const TextureTarget& target);

}  // namespace warpath
