#include "host/system/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>
#include <tuple>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <warpath/error.h>

namespace warpath {
namespace {

namespace fs = std::filesystem;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

std::string last_error() { return std::generic_category().message(errno); }

// Writing through a symbolic link replaces or makes the file that it names, and keeps the link.
fs::path resolve(fs::path file) {
  constexpr int most_links = 40;  // as in Linux; require_writable() refuses a longer chain, or a loop
  std::error_code error;
  for (int link = 0; link < most_links && fs::is_symlink(file, error); ++link) {
    file = file.parent_path() / fs::read_symlink(file, error);
  }
  return file;
}

// The name is random because ranks on several machines may share a folder.
fs::path draft_of(const fs::path& target) {
  return target.parent_path() / fmt::format(".warpath-{:08x}.part", std::random_device()());
}

// Gives an empty draft the owner and the permissions of the file that it will replace, if there is one. That is done
// before writing, so that the new contents of a private file are never readable.
void copy_access(const fs::path& target, const fs::path& draft) {
  struct stat old{};
  if (stat(target.c_str(), &old) != 0) return;
  const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category());
  // Only root may give a file away, and some file systems have neither owners nor modes, so any of these may fail.
  if (fchown(descriptor, old.st_uid, old.st_gid) != 0) std::ignore = fchown(descriptor, -1, old.st_gid);
  fchmod(descriptor, old.st_mode & ACCESSPERMS);
  close(descriptor);
}

void flush_to_disk(const fs::path& draft) {
  const File file(std::fopen(draft.c_str(), "r"));
  if (!file || fsync(fileno(file.get())) != 0) throw std::system_error(errno, std::generic_category());
}

}  // namespace

std::string read_file(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw Error(fmt::format("{}: cannot read it ({}); check the path", file.string(), error.message()));
  std::string contents(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(contents.data(), static_cast<std::streamsize>(size))) {
    throw Error(fmt::format("{}: cannot read it ({}); check its permissions", file.string(), last_error()));
  }
  return contents;
}

void require_writable(const fs::path& file) {
  const auto refuse = [&](const std::string& cause) {
    throw Error(fmt::format("{}: cannot write it ({}); choose another path", file.string(), cause));
  };
  const fs::path target = resolve(file);
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (status.type() == fs::file_type::none) refuse(error.message());
  if (fs::exists(status) && !fs::is_regular_file(status)) refuse("it is not an ordinary file");
  if (fs::exists(status) && access(target.c_str(), W_OK) != 0) refuse(last_error());
  const fs::path draft = draft_of(target);
  if (!File(std::fopen(draft.c_str(), "w"))) refuse(last_error());
  fs::remove(draft, error);
}

void replace_file(const fs::path& file, const std::function<void(const fs::path&)>& write) {
  require_writable(file);
  const fs::path target = resolve(file);
  const fs::path draft = draft_of(target);
  try {
    copy_access(target, draft);
    write(draft);
    flush_to_disk(draft);
    fs::rename(draft, target);
  } catch (const std::exception& failure) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw Error(fmt::format("{}: writing failed ({}); check the disk's free space", file.string(), failure.what()),
                Error::Kind::system);
  }
}

void replace_file(const fs::path& file, std::string_view contents) {
  replace_file(file, [&](const fs::path& draft) {
    std::ofstream stream(draft, std::ios::binary);
    if (!(stream << contents).flush()) throw std::system_error(errno, std::generic_category());
  });
}

std::string lowercase_extension(const fs::path& file) {
  std::string extension = file.extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

}  // namespace warpath
