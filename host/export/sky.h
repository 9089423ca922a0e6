// Writing the sky map in the layout that a peer reads.
#pragma once

#include "host/export/export_material.h"

namespace warpath::exporting {

// The sky's scale is applied, but not its rotation. Absent if the sky is black.
std::optional<Value> write_sky(const Lighting& lighting, ExportFolder& folder);

}  // namespace warpath::exporting
