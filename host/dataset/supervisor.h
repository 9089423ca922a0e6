// Handing assets to a render worker on each device, and surviving the loss of any.
//
// When a worker crashes, faults or falls silent, a new one tries each asset that the old one held, one at a time. Only
// an asset that fails alone is counted as failed.
#pragma once

#include <functional>
#include <span>

#include "host/dataset/output/output_folder.h"

namespace warpath::dataset {

struct SupervisorCallbacks {
  // Once for each asset. Unless it failed or was found in the output, `draft` holds its files.
  std::function<void(const Asset&, AssetResult, const std::filesystem::path& draft)> on_result;
  std::function<void(const std::string&)> on_note;
  std::function<bool()> go_on;  // asked several times a second
};

// Throws if a worker cannot write, if a device cannot be opened at first, or once no device is left.
void supervise(const DatasetRequest& request, std::span<const Asset> assets, OutputFolder& folder,
               const SupervisorCallbacks& callbacks);

}  // namespace warpath::dataset
