// The settings that all runs into one folder must share.
#pragma once

#include <map>
#include <string>

#include <warpath/dataset.h>

namespace warpath::dataset {

// By option name. The keys and the spelling of the values are part of the stored format.
using RunSettings = std::map<std::string, std::string>;

// Throws, naming the setting, unless the request is valid.
RunSettings check_and_describe(const DatasetRequest& request);

}  // namespace warpath::dataset
