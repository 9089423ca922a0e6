// A fuzz target for each of warpath's own parsers. seeds/NAME holds valid files for each.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace warpath::test {

struct Target {
  std::string_view name;
  const char* file_name;
  void (*read)(const std::filesystem::path& file);
};

std::span<const Target> all_targets();

// Writes into `folder` the files that the seeds name: textures, a buffer, and a model for a material library.
void copy_side_files(const std::filesystem::path& folder, const std::filesystem::path& seeds);

// Reads `bytes` as a file in that folder. Returns the message of the refusal, or nothing if there was none. Throws
// std::logic_error if the result breaks its contract, or if the message is not one line that names a file there.
std::string run_target(const Target& target, const std::filesystem::path& folder, std::string_view bytes);

}  // namespace warpath::test
