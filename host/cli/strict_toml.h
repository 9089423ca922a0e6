// A config file may be looser than TOML: `size = 640x480` needs no quotes, `eye = 0,1,4` no brackets and a flag no
// value, a comment may start with a semicolon, and a table may be opened twice.
#pragma once

#include <string>
#include <string_view>

namespace warpath::cli {

// The same statements in strict TOML, on the same lines. Each key gets its table as a prefix, and each value becomes an
// array of strings, so that a number keeps its digits: a seed may exceed TOML's integers. `text` must end lines with
// LF. Throws, naming the line, for the usual typing mistakes.
std::string to_strict_toml(std::string_view text);

}  // namespace warpath::cli
