// Textures for the GPU's texture units: an array for each stored image, and an object for each use of one.
#pragma once

#include "host/backend/device.h"

namespace warpath {

// As Device::bind_textures(), on the current GPU.
std::vector<Holding> bind_cuda_textures(std::span<TextureRecord> records, std::span<const std::uint8_t> texels,
                                        Ledger& ledger);

}  // namespace warpath
