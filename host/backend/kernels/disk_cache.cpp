#include "host/backend/kernels/disk_cache.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <warpath/error.h>

#include "host/system/files.h"
#include "host/system/user_folder.h"

namespace warpath {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;
constexpr std::string_view extension = ".warpath-kernel";
constexpr std::uintmax_t max_bytes = 1 << 26;

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string header_of(const std::string& key, std::string_view code) {
  return fmt::format("warpath kernel {} {} {}\n", format_version, hash_of(key), hash_of(code));
}

}  // namespace

fs::path DiskCache::default_folder() {
  if (const char* named = std::getenv("WARPATH_CACHE")) return named;
  return user_folder("XDG_CACHE_HOME", ".cache").value_or("");
}

fs::path DiskCache::file_of(const std::string& key) const { return folder_ / hash_of(key).append(extension); }

std::optional<std::string> DiskCache::load(const std::string& key) const {
  const fs::path file = file_of(key);
  std::error_code error;
  if (folder_.empty() || fs::file_size(file, error) > max_bytes) return std::nullopt;  // also after an error
  try {
    const std::string contents = read_file(file);
    std::string code = contents.substr(contents.find('\n') + 1);
    if (!contents.starts_with(header_of(key, code))) return std::nullopt;
    fs::last_write_time(file, fs::file_time_type::clock::now(), error);
    return code;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void DiskCache::store(const std::string& key, const std::string& code) const {
  if (folder_.empty()) return;
  try {
    fs::create_directories(folder_);
    remove(key);  // so that a link in its place is not followed
    replace_file(file_of(key), header_of(key, code) + code);
    trim();
  } catch (const std::runtime_error&) {
    return;  // the kernel is then compiled again by the next process
  }
}

void DiskCache::remove(const std::string& key) const {
  std::error_code ignored;
  if (!folder_.empty()) fs::remove(file_of(key), ignored);
}

void DiskCache::trim() const {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == extension) files.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::ranges::sort(files, std::greater());
  for (std::size_t i = max_files; i < files.size(); ++i) fs::remove(files[i].second, ignored);
}

}  // namespace warpath
