// From exposed linear Rec. 709 to display values.
#pragma once

#include <array>
#include <cstdint>

#include <warpath/image.h>

namespace warpath {

using Colour = std::array<float, 3>;

// Linear values from 0 to 1. NaN and negative channels count as 0, and infinity as very bright.
Colour apply_tone_map(Colour colour, ToneMap tone_map);

// The nearest 8-bit sRGB code of a linear value from 0 to 1.
std::uint8_t encode_srgb(float linear);

}  // namespace warpath
