// Keeping a command from writing over what it reads.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath {

// Throws if `output` is one of `inputs`, by any name or link. `setting` is what named the output.
inline void require_not_input(std::string_view setting, const std::filesystem::path& output,
                              const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& input : inputs) {
    std::error_code missing;
    if (!std::filesystem::equivalent(output, input, missing)) continue;
    throw Error(
        fmt::format("{} {}: this is also an input, {}; choose another name", setting, output.string(), input.string()));
  }
}

}  // namespace warpath
