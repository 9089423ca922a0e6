#include "host/dataset/output/file_lock.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <warpath/error.h>

namespace warpath::dataset {

FileLock::FileLock(const std::filesystem::path& file)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE)) {
  if (descriptor_ >= 0 && TEMP_FAILURE_RETRY(flock(descriptor_, LOCK_EX)) == 0) return;
  const std::string cause = std::generic_category().message(errno);
  if (descriptor_ >= 0) close(descriptor_);
  throw Error(fmt::format("{}: cannot lock it ({}); choose a folder that can be written and has file locks",
                          file.string(), cause),
              Error::Kind::system);
}

// A process that another thread has just started holds a copy of the descriptor for a moment.
FileLock::~FileLock() {
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

bool FileLock::is_held(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return errno != ENOENT && errno != ENOTDIR;
  const bool held = flock(descriptor, LOCK_EX | LOCK_NB) != 0;
  close(descriptor);
  return held;
}

}  // namespace warpath::dataset
