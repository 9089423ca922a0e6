// The options that tune a launch.
#pragma once

#include <CLI/CLI.hpp>

#include <warpath/device.h>

namespace warpath::cli {

void add_tuning_options(CLI::App& command, Tuning& tuning);

}  // namespace warpath::cli
