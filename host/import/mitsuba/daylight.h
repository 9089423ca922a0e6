// A stand-in for Mitsuba's sun and sky emitters: a sun with an angle, and an even sky that gives about as much light.
#pragma once

#include "host/import/description/description.h"
#include "host/import/mitsuba/document.h"

namespace warpath::import::mitsuba {

void add_daylight(const Element& emitter, Description& description, Sources& sources);

}  // namespace warpath::import::mitsuba
