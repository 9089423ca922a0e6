// Spelling a command's options again, for a `render` command that gives the same picture.
#pragma once

#include <string>
#include <vector>

#include <CLI/CLI.hpp>

namespace warpath::cli {

// Appends an option as the user gave it, on the command line or in a --config file. Appends nothing for one that was
// not given, or is positional.
void repeat_option(const CLI::Option& option, std::vector<std::string>& words);

}  // namespace warpath::cli
