// pbrt's shapes, objects and lights.
#pragma once

#include "host/import/description/description.h"
#include "host/import/pbrt/statements.h"

namespace warpath::import::pbrt {

// Every light is multiplied by `exposure`. The shapes' parameters are freed as they are read.
void add_world(Statements& statements, double exposure, Description& description, Sources& sources);

}  // namespace warpath::import::pbrt
