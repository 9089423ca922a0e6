// Making textures smaller, for LoadOptions::max_texture_size.
#pragma once

#include <cstdint>

#include <warpath/bitmap.h>

namespace warpath::import {

// Halves the bitmap with a box filter until no side is longer. Texels are averaged as they are stored, because one
// bitmap may serve both as colour and as data.
void shrink_to(std::uint32_t max_side, Bitmap& bitmap);

}  // namespace warpath::import
