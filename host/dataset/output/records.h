// The JSON of a data set's own files, in version 1 of their format.
#pragma once

#include <optional>

#include "host/dataset/run_settings.h"

namespace warpath::dataset {

// One line, with its ending: of the manifest, and all of asset.json.
std::string encode_asset(const AssetResult& result);

// Absent if the text is no such line, or its folder would lie outside the data set.
std::optional<AssetResult> decode_asset(std::string_view text);

// Of dataset.json. The last throws unless the file is one that this version can read.
std::string encode_settings(const RunSettings& settings);
RunSettings decode_settings(std::string_view text);
RunSettings read_settings(const std::filesystem::path& file);

}  // namespace warpath::dataset
