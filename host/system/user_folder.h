// The user's folders, as the XDG Base Directory Specification places them.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

namespace warpath {

// warpath's folder in the one that `variable` names, or else in that folder of the home. Relative paths are ignored.
inline std::optional<std::filesystem::path> user_folder(const char* variable, const char* in_home) {
  for (const auto& [name, below] : {std::pair(variable, ""), std::pair("HOME", in_home)}) {
    const char* folder = std::getenv(name);
    if (folder != nullptr && folder[0] == '/') return std::filesystem::path(folder) / below / "warpath";
  }
  return std::nullopt;
}

}  // namespace warpath
