// Converting a material to the closest Mitsuba BSDF.
#pragma once

#include "host/export/mitsuba/xml.h"

namespace warpath::exporting {

// Appends a BSDF that has the material's id.
void add_mitsuba_bsdf(XmlElement scene, const ExportMaterial& material);

}  // namespace warpath::exporting
