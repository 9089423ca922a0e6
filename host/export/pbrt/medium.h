// Converting a medium to pbrt's.
#pragma once

#include "host/export/media.h"

namespace warpath::exporting {

// The statements that define it under its id. They replace the current transform.
std::string pbrt_medium(const ExportMedium& medium, ExportFolder& folder);

}  // namespace warpath::exporting
