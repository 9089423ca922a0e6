// Reading the value of --light: a kind, and then fields such as :position=4,6,1.
#pragma once

#include <string>

#include <warpath/scene.h>

namespace warpath::cli {

// Throws CLI::ValidationError, which quotes `spec` and names its fault.
Light read_light_spec(const std::string& spec);

}  // namespace warpath::cli
