// WebDataset shards: tar files in which the files of a view stand together under one key.
#pragma once

#include <functional>
#include <unordered_set>

#include "host/dataset/output/output_folder.h"

namespace warpath::dataset {

// Packs those of `ids` that are rendered and in no tar file yet, and packs again any tar file that holds an outdated
// or a removed one. An asset lies in one tar file, whichever runs pack it. Stops between two files once `cancelled` is
// true.
void pack_webdataset(const DatasetRequest& request, OutputFolder& folder, const std::unordered_set<std::string>& ids,
                     const std::function<bool()>& cancelled);

}  // namespace warpath::dataset
