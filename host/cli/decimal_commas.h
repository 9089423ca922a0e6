// CLI11 takes a comma in a number for a thousands separator, so it would read --fov 4,5 as 45.
#pragma once

#include <CLI/CLI.hpp>

namespace warpath::cli {

// Makes every option that takes one number refuse a comma, on the command line and in a config file. Such options are
// recognised by their placeholder in --help. Call after adding the commands.
void refuse_decimal_commas(CLI::App& program);

}  // namespace warpath::cli
