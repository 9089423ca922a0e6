// The sky, with its map laid out as a peer reads it.
#pragma once

#include "host/export/look.h"

namespace warpath::exporting {

// Scaled, but not turned. Nothing if it is black.
std::optional<Value> write_sky(const Lighting& lighting, Destination& destination);

}  // namespace warpath::exporting
