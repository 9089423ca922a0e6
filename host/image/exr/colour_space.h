// Converting an EXR's colours to Rec. 709.
#pragma once

#include <span>

#include <ImfForward.h>

namespace warpath {

// Converts RGBA texels from the primaries that the header names, if it names others. White stays white, by Bradford's
// adaptation, and a colour outside the gamut loses its negative part. Throws if the primaries span no gamut.
void convert_to_rec709(const Imf::Header& header, std::span<float> texels);

}  // namespace warpath
