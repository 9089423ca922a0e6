// The folder that runs write to, of which several may do so at once.
//
// An asset's files are written under .drafts/, and its folder is then renamed into place with a record inside. That
// record is the truth: the manifest can be made again from it.
#pragma once

#include <optional>
#include <stdexcept>

#include "host/dataset/assets.h"
#include "host/dataset/output/file_lock.h"
#include "host/dataset/run_settings.h"

namespace warpath::dataset {

inline constexpr const char* manifest_name = "manifest.jsonl";
inline constexpr const char* contact_sheet_name = "contact-sheet.html";
inline constexpr const char* tar_folder_name = "webdataset";

class OutputFolder {
 public:
  // Makes the folder, and removes the drafts of runs that have died. Throws if it was made with other settings.
  OutputFolder(const DatasetRequest& request, const RunSettings& settings);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();  // removes this run's drafts

  const std::filesystem::path& path() const { return request_.output; }

  // Hold it to change any file that runs share.
  [[nodiscard]] FileLock lock() const;

  // A new name among this run's drafts.
  std::filesystem::path new_draft();

  // Moves a complete draft into place, and fills in `result.output`. The caller holds the lock.
  void commit(const Asset& asset, const std::filesystem::path& draft, AssetResult& result);

  // Ends this run's drafts, and returns whether no other run is alive. The caller holds the lock.
  bool leave();

  // Takes an asset's folder away in one step. Call it after leave(), with the lock.
  void remove(const std::string& output) const;

 private:
  const DatasetRequest& request_;
  std::filesystem::path drafts_;
  std::optional<FileLock> alive_;
  std::uint64_t drafts_made_ = 0;
};

bool holds_assets(const std::filesystem::path& output);

// Absent unless this is an asset's folder.
std::optional<AssetResult> read_record(const std::filesystem::path& folder);

// The record of the folder that already holds these contents under the asset's name, with the identity of `parsed`.
std::optional<AssetResult> find_finished(const DatasetRequest& request, const Asset& asset, const AssetResult& parsed);

}  // namespace warpath::dataset
