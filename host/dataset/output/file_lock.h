// An exclusive lock among processes, also on other machines. The system releases it when its holder dies.
#pragma once

#include <filesystem>

namespace warpath::dataset {

class FileLock {
 public:
  // Makes the file if need be, and waits for it.
  explicit FileLock(const std::filesystem::path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  static bool is_held(const std::filesystem::path& file);

 private:
  int descriptor_;
};

}  // namespace warpath::dataset
