// Compiled kernels on disk, one file each. docs/tuning.md has the format. Nothing here throws: a file that is missing,
// damaged or of another version is a miss, and one that cannot be written is not stored. Processes may share a folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace warpath {

class DiskCache {
 public:
  static constexpr std::size_t max_files = 512;

  // With an empty path there is no cache.
  explicit DiskCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // $WARPATH_CACHE, or warpath/ under $XDG_CACHE_HOME or ~/.cache. Empty if none of these is set.
  static std::filesystem::path default_folder();

  // `key` is any text that determines the code.
  std::optional<std::string> load(const std::string& key) const;

  // Also removes the least recently used files beyond `max_files`.
  void store(const std::string& key, const std::string& code) const;

  void remove(const std::string& key) const;

 private:
  std::filesystem::path file_of(const std::string& key) const;
  void trim() const;

  std::filesystem::path folder_;
};

}  // namespace warpath
