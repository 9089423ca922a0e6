#include "host/system/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include <fmt/format.h>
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

// Writing through a symbolic link replaces the file that it names, and keeps the link.
fs::path resolve(const fs::path& file) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(file, error);
  return error ? file : target;
}

// The name is random because ranks on several machines may share a folder.
fs::path draft_of(const fs::path& target) {
  return target.parent_path() / fmt::format(".warpath-{:08x}.part", std::random_device()());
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
  const fs::file_status status = fs::status(target, error);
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
