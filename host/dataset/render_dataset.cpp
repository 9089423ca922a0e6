#include <algorithm>
#include <unordered_map>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/dataset/light_sampler.h"
#include "host/dataset/output/contact_sheet.h"
#include "host/dataset/output/index_files.h"
#include "host/dataset/output/webdataset.h"
#include "host/dataset/supervisor.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace dataset {
namespace {

namespace fs = std::filesystem;

class DatasetRun {
 public:
  DatasetRun(const DatasetRequest& request, const DatasetCallbacks& callbacks)
      : request_(request),
        callbacks_(callbacks),
        result_{.manifest = request.output / manifest_name, .contact_sheet = request.output / contact_sheet_name} {}

  DatasetResult run() {
    const RunSettings settings = check_and_describe(request_);
    std::vector<std::string> notes;
    std::vector<Asset> assets = find_assets(request_, notes);
    // The maps are among the settings, so a damaged one could not be replaced later.
    if (!holds_assets(request_.output)) LightSampler(request_).check_maps();
    OutputFolder folder(request_, settings);
    for (const std::string& text : notes) note(text);

    result_.assets = assets.size();
    std::unordered_set<std::string> ids;
    for (const Asset& asset : request_.assets_per_tar ? std::span(assets) : std::span<Asset>())
      ids.insert(identify(asset).id);
    result_.skipped = drop_finished(assets);
    const auto on_result = [&](const Asset& asset, AssetResult result, const fs::path& draft) {
      record(folder, asset, std::move(result), draft);
    };
    supervise(request_, assets, folder,
              {on_result, [this](const std::string& text) { note(text); }, [this] { return go_on(); }});

    if (request_.assets_per_tar && !result_.cancelled)
      pack_webdataset(request_, folder, ids, [this] { return !go_on(); });
    summarise(folder);
    if (result_.cancelled) note("interrupted; the same run again does the rest");
    result_.seconds = clock_.seconds();
    return std::move(result_);
  }

 private:
  void note(const std::string& text) {
    if (std::ranges::count(result_.notes, text) > 0) return;
    result_.notes.push_back(text);
    if (callbacks_.on_note) callbacks_.on_note(text);
  }

  bool go_on() {
    result_.seconds = clock_.seconds();
    if (callbacks_.on_progress) callbacks_.on_progress(result_);
    result_.cancelled |= callbacks_.cancelled && callbacks_.cancelled();
    return !result_.cancelled;
  }

  // An asset is finished if its last line says so, its file is unchanged or gone, and its folder still holds it.
  std::size_t drop_finished(std::vector<Asset>& assets) const {
    std::unordered_map<std::string, std::uint64_t> lines;
    ManifestReader manifest(result_.manifest);
    manifest.for_each([&](const AssetResult& result, std::uint64_t offset) { lines[result.id] = offset; });
    return std::erase_if(assets, [&](const Asset& asset) {
      if (lines.empty()) return false;
      const AssetResult now = identify(asset);
      const auto line = lines.find(now.id);
      if (line == lines.end()) return false;
      const AssetResult before = manifest.at(line->second);
      if (!before.error.empty() || (!now.stamp.empty() && now.stamp != before.stamp)) return false;
      const std::optional<AssetResult> held = read_record(request_.output / before.output);
      return held && held->hash == before.hash;
    });
  }

  void record(OutputFolder& folder, const Asset& asset, AssetResult result, const fs::path& draft) {
    const bool was_found = !result.output.empty();
    if (callbacks_.rename) {
      result.error = callbacks_.rename(result.error);
      for (std::string& warning : result.warnings) warning = callbacks_.rename(warning);
    }
    if (!was_found) result_.trace_seconds += result.trace_seconds;
    {
      const FileLock held = folder.lock();
      if (result.error.empty() && !was_found) folder.commit(asset, draft, result);
      append_to_manifest(result_.manifest, result);
    }
    ++(was_found ? result_.skipped : result.error.empty() ? result_.rendered : result_.failed);
    if (!was_found && result.error.empty() && result.is_suspect()) ++result_.suspect;
    if (callbacks_.on_asset) callbacks_.on_asset(result);
  }

  // These files describe the whole folder, with the assets of other shards and runs. Writing them holds the lock for
  // long, so it is left to the last run that ends.
  void summarise(OutputFolder& folder) {
    const FileLock held = folder.lock();
    if (!folder.leave())
      return note("another run still writes to this folder; the last to end makes the contact sheet");
    for (const std::string& output : ManifestReader(result_.manifest).superseded_folders()) folder.remove(output);
    compact_manifest(result_.manifest);
    ManifestReader manifest(result_.manifest);
    write_index(request_, manifest);
    write_contact_sheet(request_, manifest);
  }

  Stopwatch clock_;
  const DatasetRequest& request_;
  const DatasetCallbacks& callbacks_;
  DatasetResult result_;
};

}  // namespace
}  // namespace dataset

DatasetResult render_dataset(const DatasetRequest& request, const DatasetCallbacks& callbacks) {
  try {
    return dataset::DatasetRun(request, callbacks).run();
  } catch (const std::filesystem::filesystem_error& failure) {
    throw Error(fmt::format("{}: {}; check the disk, and run again for the rest", failure.path1().string(),
                            failure.code().message()),
                Error::Kind::system);
  }
}

}  // namespace warpath
