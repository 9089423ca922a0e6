#include "host/dataset/output/manifest.h"

#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/dataset/output/records.h"
#include "host/system/files.h"

namespace warpath::dataset {

namespace fs = std::filesystem;

void ManifestReader::for_each(const std::function<void(const AssetResult&, std::uint64_t)>& visit) {
  stream_.clear();
  stream_.seekg(0);
  std::uint64_t offset = 0;
  for (std::string line; std::getline(stream_, line); offset += line.size() + 1) {
    if (const std::optional<AssetResult> result = decode_asset(line)) visit(*result, offset);
  }
  if (stream_.bad()) throw Error("the manifest could not be read; check the disk", Error::Kind::system);
}

AssetResult ManifestReader::at(std::uint64_t offset) {
  stream_.clear();
  std::string line;
  std::getline(stream_.seekg(static_cast<std::streamoff>(offset)), line);
  return decode_asset(line).value();
}

std::set<std::string> ManifestReader::superseded_folders() {
  std::unordered_map<std::string, std::string> folder_of;
  std::set<std::string> superseded;
  for_each([&](const AssetResult& result, std::uint64_t) {
    if (!result.error.empty()) return;
    std::string earlier = std::exchange(folder_of[result.id], result.output);
    if (!earlier.empty()) superseded.insert(std::move(earlier));
  });
  for (const auto& asset : folder_of) superseded.erase(asset.second);
  return superseded;
}

void append_line(const fs::path& file, std::string_view line) {
  std::fstream stream(file, std::ios::in | std::ios::app | std::ios::binary);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  const bool is_cut_short = !error && size > 0 && stream.seekg(-1, std::ios::end).get() != '\n';
  stream.seekp(0, std::ios::end) << (is_cut_short ? "\n" : "") + std::string(line);
  stream.close();
  if (stream) return;
  const std::string cause = std::generic_category().message(errno);
  if (!error) fs::resize_file(file, size, error);
  throw Error(fmt::format("{}: writing failed ({}); check the disk's free space", file.string(), cause),
              Error::Kind::system);
}

void append_to_manifest(const fs::path& file, const AssetResult& result) { append_line(file, encode_asset(result)); }

// An asset that was moved has a line under each path, and keeps those whose file exists, or else its last.
void compact_manifest(const fs::path& file) {
  const std::hash<std::string> key;
  std::unordered_map<std::size_t, std::uint64_t> last_of_asset;
  std::unordered_map<std::size_t, std::uint64_t> last_of_folder;
  ManifestReader reader(file);
  reader.for_each([&](const AssetResult& result, std::uint64_t offset) {
    last_of_asset[key(result.id)] = last_of_folder[key(result.output)] = offset;
  });
  replace_file(file, [&](const fs::path& draft) {
    std::ofstream stream(draft, std::ios::binary);
    reader.for_each([&](const AssetResult& result, std::uint64_t offset) {
      std::error_code error;
      const bool was_moved =
          result.error.empty() && last_of_folder[key(result.output)] != offset && !fs::exists(result.source, error);
      if (last_of_asset[key(result.id)] == offset && !was_moved) stream << encode_asset(result);
      if (!stream) throw std::system_error(errno, std::generic_category());
    });
    if (!stream.flush()) throw std::system_error(errno, std::generic_category());
  });
}

}  // namespace warpath::dataset
