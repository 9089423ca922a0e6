// A material as Mitsuba's nearest BSDF.
#pragma once

#include "host/export/look.h"

namespace warpath::exporting {

// An element with the look's id.
std::string mitsuba_bsdf(const Look& look);

}  // namespace warpath::exporting
