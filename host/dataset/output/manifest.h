// manifest.jsonl, which has a line for each asset. Runs append to it, so until it is compacted an asset may have
// several lines, of which the last counts. It is streamed, and never held in memory.
#pragma once

#include <fstream>
#include <functional>

#include <warpath/dataset.h>

namespace warpath::dataset {

// The file as it was when it was opened, with what is appended later.
class ManifestReader {
 public:
  explicit ManifestReader(const std::filesystem::path& file) : stream_(file, std::ios::binary) {}

  // Passes over damaged lines. A missing file has none.
  void for_each(const std::function<void(const AssetResult&, std::uint64_t offset)>& visit);

  AssetResult at(std::uint64_t offset);

  // Those that only an earlier line names, of an asset that has since been rendered to another.
  std::set<std::string> superseded_folders();

 private:
  std::ifstream stream_;
};

// The caller of these two holds the folder's lock.
void append_to_manifest(const std::filesystem::path& file, const AssetResult& result);
void compact_manifest(const std::filesystem::path& file);

// Appends a whole line or nothing, and starts it on a new line if the last one was cut short.
void append_line(const std::filesystem::path& file, std::string_view line);

}  // namespace warpath::dataset
