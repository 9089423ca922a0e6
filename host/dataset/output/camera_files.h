// An asset's cameras as other programs read them.
#pragma once

#include <map>
#include <span>

#include "host/dataset/views.h"

namespace warpath::dataset {

// The contents by each file's path in the asset's folder: transforms.json, and what else the request asks for.
std::map<std::string, std::string> encode_cameras(const DatasetRequest& request, std::span<const View> views,
                                                  const Normalization& normalization);

}  // namespace warpath::dataset
