// The command line's spelling of the settings that the library's messages name.
#pragma once

#include <string>
#include <string_view>

namespace warpath::cli {

// `message` with each setting replaced by its option, such as "--spp" for "`Plan::samples`".
std::string with_option_names(std::string_view message);

}  // namespace warpath::cli
