// Checking a file that is to be written, before the work that makes it.
#pragma once

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/system/files.h"
#include "host/system/inputs.h"

namespace warpath::cli {

// Throws unless the file has one of the extensions, can be written, and is none of the inputs. The extension keeps a
// mistake such as `--heatmap a.exr b.exr c.exr` from replacing what was meant as an input.
inline void require_output(std::string_view option, const std::filesystem::path& file,
                           std::initializer_list<std::string_view> extensions,
                           const std::vector<std::filesystem::path>& inputs) {
  if (std::ranges::count(extensions, lowercase_extension(file)) == 0) {
    throw Error(fmt::format("{}: cannot write \"{}\"; give a name that ends in {}", option, file.string(),
                            fmt::join(extensions.begin(), extensions.end(), " or ")));
  }
  require_not_input(option, file, inputs);
  require_writable(file);
}

}  // namespace warpath::cli
