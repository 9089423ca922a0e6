// Finding the models that a request's inputs name.
#pragma once

#include <string>
#include <vector>

#include <warpath/dataset.h>

namespace warpath::dataset {

// Paths are strings, since a run may hold a million of these.
struct Asset {
  std::string path;               // as found
  std::uint32_t root_length = 0;  // this much of `path` is the folder that was searched; 0 if the model was named
  std::uint64_t suffix = 0;       // not 0 if another asset of the run, also of another shard, has the same name
};

// This shard's, in the order of their paths. A file that is found twice counts once. Throws if an input does not exist
// or there is no model at all; a missing model in a list is kept, and fails later.
std::vector<Asset> find_assets(const DatasetRequest& request, std::vector<std::string>& notes);

// Up to 64 letters, digits, '-' and '_' from the file's name.
std::string name_of(const Asset& asset);

// With `asset`, `source`, `id` and `stamp` filled in. The stamp is empty if the file is missing.
AssetResult identify(const Asset& asset);

}  // namespace warpath::dataset
