// Checking a pbrt-v4 scene file without pbrt.
#pragma once

#include <filesystem>
#include <string>

namespace warpath::test {

// Returns the first statement that pbrt would refuse, or an empty string. pbrt refuses an unknown directive, type or
// option, a parameter that its type does not read, a value of the wrong kind, an undefined name and a missing file.
// Only the part of the format that an export uses is known.
std::string find_pbrt_error(const std::string& scene, const std::filesystem::path& folder);

}  // namespace warpath::test
