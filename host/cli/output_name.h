// Checking the name of a file to be written.
#pragma once

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/system/files.h"

namespace warpath::cli {

// Returns the file's extension in lower case, and throws unless it is one of those. This also keeps a mistake such as
// `--heatmap a.exr b.exr c.exr` from replacing an input.
inline std::string require_extension(std::string_view option, const std::filesystem::path& file,
                                     std::initializer_list<std::string_view> extensions) {
  std::string extension = lowercase_extension(file);
  if (std::ranges::count(extensions, extension) > 0) return extension;
  throw Error(fmt::format("{}: cannot write \"{}\"; give a name that ends in {}", option, file.string(),
                          fmt::join(extensions.begin(), extensions.end(), " or ")));
}

}  // namespace warpath::cli
