// --config: a TOML file whose keys are the long options of the command, at its top or in a table of the command's name.
#pragma once

#include <CLI/CLI.hpp>

namespace warpath::cli {

// Call before adding commands. The command line wins over the file.
void add_config_option(CLI::App& program);

}  // namespace warpath::cli
