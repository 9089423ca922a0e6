// HTML pages with some views of each asset: the failed ones first, then the suspect ones.
#pragma once

#include "host/dataset/output/manifest.h"

namespace warpath::dataset {

void write_contact_sheet(const DatasetRequest& request, ManifestReader& manifest);

}  // namespace warpath::dataset
