// Textures for the GPU's texture units: an array for each size of image, and an object for each way to read one.
#pragma once

#include "host/backend/device.h"

namespace warpath {

// As Device::bind_textures(), on the current GPU.
std::vector<Allocation> bind_cuda_textures(std::span<TextureRecord> records, std::span<const std::uint8_t> texels,
                                           MemoryTracker& tracker);

}  // namespace warpath
