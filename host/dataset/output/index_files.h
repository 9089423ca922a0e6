// The lists of finished assets that TRELLIS's and Zero-1-to-3's own code reads.
#pragma once

#include "host/dataset/output/manifest.h"

namespace warpath::dataset {

// Null for a layout that has none.
const char* index_name(DatasetLayout layout);

void write_index(const DatasetRequest& request, ManifestReader& manifest);

}  // namespace warpath::dataset
