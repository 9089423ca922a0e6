// Mitsuba's shapes, shape groups and emitters.
#pragma once

#include "host/import/description/description.h"
#include "host/import/mitsuba/document.h"

namespace warpath::import::mitsuba {

// Without `traces_media`, the integrator is one that passes through them unchanged.
void add_world(const Document& document, bool traces_media, Description& description, Sources& sources);

}  // namespace warpath::import::mitsuba
