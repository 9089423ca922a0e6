#include "host/dataset/output/output_folder.h"

#include <random>

#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/dataset/output/index_files.h"
#include "host/dataset/output/records.h"
#include "host/dataset/sha256.h"
#include "host/system/files.h"

namespace warpath::dataset {
namespace {

namespace fs = std::filesystem;

constexpr const char* settings_name = "dataset.json";
constexpr const char* record_name = "asset.json";
constexpr const char* lock_name = ".lock";
constexpr const char* drafts_name = ".drafts";

// The second serves if another asset, perhaps of another run, has taken the first.
std::array<std::string, 2> folders_for(DatasetLayout layout, const Asset& asset, const AssetResult& result) {
  std::string name = layout == DatasetLayout::trellis ? result.sha256 : name_of(asset);
  if (layout != DatasetLayout::trellis && (asset.suffix != 0 || name == tar_folder_name))
    name += fmt::format("-{:012x}", asset.suffix >> 16);
  if (layout != DatasetLayout::zero123) name = "renders/" + name;
  return {name, name + '-' + result.hash.substr(0, 16)};
}

// Returns whether another run is alive.
bool remove_dead_drafts(const fs::path& drafts) {
  bool any_alive = false;
  for (const fs::directory_entry& run : fs::directory_iterator(drafts)) {
    const bool is_alive = FileLock::is_held(run.path() / lock_name);
    std::error_code ignored;
    if (!is_alive) fs::remove_all(run.path(), ignored);
    any_alive |= is_alive;
  }
  return any_alive;
}

void require_same_settings(const fs::path& output, RunSettings stored, RunSettings wanted) {
  std::vector<std::string> differences;
  for (const auto& entry : stored) wanted.try_emplace(entry.first, "none");
  for (const auto& [name, value] : wanted) {
    const std::string& old = stored.try_emplace(name, "none").first->second;
    if (old != value) differences.push_back(fmt::format("{} is {} there and {} here", name, old, value));
  }
  if (differences.empty()) return;
  throw Error(
      fmt::format("{} was made with other settings: {}; give the same ones, or another `DatasetRequest::output`",
                  output.string(), fmt::join(differences, ", ")));
}

void require_unused(const DatasetRequest& request) {
  for (const char* name : {manifest_name, contact_sheet_name, tar_folder_name, index_name(request.layout)}) {
    if (name == nullptr || !fs::exists(request.output / name)) continue;
    throw Error(
        fmt::format("{} would be replaced, and there is no {} beside it; move it, or give another "
                    "`DatasetRequest::output`",
                    (request.output / name).string(), settings_name));
  }
}

}  // namespace

OutputFolder::OutputFolder(const DatasetRequest& request, const RunSettings& settings) : request_(request) {
  std::error_code error;
  fs::create_directories(path() / drafts_name, error);
  if (error)
    throw Error(fmt::format("{}: cannot write to it ({}); choose another folder", path().string(), error.message()));
  const FileLock held = lock();
  const bool has_company = remove_dead_drafts(path() / drafts_name);
  const fs::path file = path() / settings_name;
  const std::optional<RunSettings> stored = fs::exists(file) ? std::optional(read_settings(file)) : std::nullopt;
  if (!stored) require_unused(request);
  // A folder that holds nothing yet takes new settings, so that a mistake in the first command costs nothing.
  const std::string text = encode_settings(settings);
  if (!stored || (encode_settings(*stored) != text && !has_company && !holds_assets(path()))) {
    if (holds_assets(path()))
      throw Error(fmt::format("{} is missing, so the settings of the assets beside it are unknown; put it back",
                              file.string()));
    replace_file(file, text);
  }
  require_same_settings(path(), read_settings(file), decode_settings(text));

  std::random_device random;
  drafts_ = path() / drafts_name / fmt::format("{:08x}{:08x}", random(), random());
  fs::create_directory(drafts_);
  alive_.emplace(drafts_ / lock_name);
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  alive_.reset();
  fs::remove_all(drafts_, ignored);
}

// A run counts as alive while it holds the lock among its drafts.
bool OutputFolder::leave() {
  alive_.reset();
  return !remove_dead_drafts(path() / drafts_name);
}

void OutputFolder::remove(const std::string& output) const {
  if (!read_record(path() / output)) return;
  fs::rename(path() / output, drafts_);
  fs::remove_all(drafts_);
}

FileLock OutputFolder::lock() const { return FileLock(path() / lock_name); }

fs::path OutputFolder::new_draft() { return drafts_ / std::to_string(drafts_made_++); }

void OutputFolder::commit(const Asset& asset, const fs::path& draft, AssetResult& result) {
  if (const std::optional<AssetResult> found = find_finished(request_, asset, result)) {
    result = *found;
    return;
  }
  for (const std::string& name : folders_for(request_.layout, asset, result)) {
    const fs::path folder = path() / name;
    const std::optional<AssetResult> old = read_record(folder);
    const bool is_outdated = old && old->id == result.id;
    if (fs::exists(fs::symlink_status(folder)) && !is_outdated) continue;
    result.output = name;
    replace_file(draft / record_name, encode_asset(result));
    fs::create_directories(folder.parent_path());
    const fs::path discarded = new_draft();
    if (is_outdated) fs::rename(folder, discarded);
    fs::rename(draft, folder);
    fs::remove_all(discarded);
    return;
  }
  result.error = fmt::format("{}: other files have taken the name of its folder, {}; move them", asset.path,
                             folders_for(request_.layout, asset, result)[1]);
}

bool holds_assets(const fs::path& output) {
  for (const fs::path& parent : {output, output / "renders"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent, absent)) {
      if (read_record(entry.path())) return true;
    }
  }
  return false;
}

std::optional<AssetResult> read_record(const fs::path& folder) {
  std::error_code error;
  return fs::is_regular_file(folder / record_name, error) ? decode_asset(read_file(folder / record_name))
                                                          : std::nullopt;
}

std::optional<AssetResult> find_finished(const DatasetRequest& request, const Asset& asset, const AssetResult& parsed) {
  for (const std::string& name : folders_for(request.layout, asset, parsed)) {
    std::optional<AssetResult> found = read_record(request.output / name);
    if (!found || found->hash != parsed.hash) continue;
    found->output = name;
    std::tie(found->asset, found->source, found->id, found->stamp) =
        std::tie(parsed.asset, parsed.source, parsed.id, parsed.stamp);
    return found;
  }
  return std::nullopt;
}

}  // namespace warpath::dataset
