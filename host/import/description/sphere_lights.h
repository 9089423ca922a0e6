// Spheres that emit, as lights that are sampled by their solid angle.
#pragma once

#include "host/import/description/description.h"

namespace warpath::import {

// Each whole, round and opaque sphere with an even outward emission becomes a sphere light. Its shape stays, just
// inside the light, to reflect and to cast shadows. Every ray is tested against each such light, so a scene with more
// than 16 keeps their triangles as emitters.
void extract_sphere_lights(Description& description);

}  // namespace warpath::import
