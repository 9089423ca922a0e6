// `--fog EXTINCTION[:albedo=R,G,B][:anisotropy=G]`.
#pragma once

#include <CLI/CLI.hpp>

#include <warpath/stage.h>

namespace warpath::cli {

void add_fog_option(CLI::App& command, Staging& staging);

}  // namespace warpath::cli
