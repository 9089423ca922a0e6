// Mitsuba's grid files, version 3, of floats or of bytes.
#pragma once

#include "host/import/description/media.h"

namespace warpath::import::mitsuba {

// With the box that the file states.
PlacedGrid read_vol(std::string_view bytes);

}  // namespace warpath::import::mitsuba
