// `warpath completion SHELL`: a script for bash, zsh or fish, written from the parser's own commands and options.
#pragma once

#include <CLI/CLI.hpp>

namespace warpath::cli {

// An option's type name gives its values: FILE and DIR stand for paths, and lower-case words between bars for
// themselves.
void add_completion(CLI::App& program);

}  // namespace warpath::cli
