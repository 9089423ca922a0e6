// Converting a medium to Mitsuba's.
#pragma once

#include "host/export/media.h"
#include "host/export/mitsuba/xml.h"

namespace warpath::exporting {

// Appends a medium that has that id, and writes its grids.
void add_mitsuba_medium(XmlElement scene, const ExportMedium& medium, ExportFolder& folder);

// Mitsuba refuses a colour above 1 here, so the strongest channel goes into the medium's scale.
void add_extinction(XmlElement medium, const Float3& extinction);

}  // namespace warpath::exporting
