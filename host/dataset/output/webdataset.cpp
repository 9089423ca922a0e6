#include "host/dataset/output/webdataset.h"

#include <numeric>

#include <nlohmann/json.hpp>

#include <warpath/error.h>

#include "host/dataset/output/file_names.h"
#include "host/dataset/output/manifest.h"
#include "host/dataset/output/records.h"
#include "host/system/files.h"

namespace warpath::dataset {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::size_t block_bytes = 512;

// From each asset's folder to its hash.
using Members = std::map<std::string, std::string>;

// A ustar header, with no owner or time so that equal contents give equal bytes.
void add_to_tar(std::ostream& tar, const std::string& folder, const std::string& name, std::string_view contents) {
  if (contents.size() >> 33 != 0) throw Error(fmt::format("{}/{} is too large for a tar file", folder, name));
  std::string header(block_bytes, '\0');
  const auto put = [&](std::size_t offset, std::string_view text) { header.replace(offset, text.size(), text); };
  put(0, name);
  put(100, "0000644");
  for (const std::size_t owner : {108, 116}) put(owner, "0000000");
  put(124, fmt::format("{:011o}", contents.size()));
  put(136, "00000000000");
  put(148, "        0");  // the checksum counts as spaces; then the type of a regular file
  put(257, "ustar");
  put(263, "00");
  put(345, folder);
  put(148, fmt::format("{:07o}", std::accumulate(header.begin(), header.end(), 0)));
  tar << header << contents << std::string((block_bytes - contents.size() % block_bytes) % block_bytes, '\0');
  if (!tar) throw std::system_error(errno, std::generic_category());
}

void add_asset(std::ostream& tar, const fs::path& folder, const AssetResult& record) {
  const std::string key = folder.filename();
  std::set<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) files.insert(entry.path().filename());
  Json transforms = Json::parse(read_file(folder / transforms_name));
  Json& frames = transforms.at("frames");
  for (std::size_t view = 0; view < frames.size(); ++view) {
    const std::string stem = view_stem(view, frames.size()) + '.';
    Json& frame = frames[view];
    frame.update({{"asset", record.asset}, {"sha256", record.sha256}});
    if (!frame.contains("view")) frame["view"] = view;  // in a sequence, it is the camera's number already
    for (const char* shared : {"aabb", "scale", "offset"}) frame[shared] = transforms.at(shared);
    add_to_tar(tar, key, stem + "json", frame.dump());
    for (auto file = files.lower_bound(stem); file != files.end() && file->starts_with(stem); ++file)
      add_to_tar(tar, key, *file, read_file(folder / *file));
  }
}

class Packer {
 public:
  explicit Packer(OutputFolder& folder) : folder_(folder), tars_(folder.path() / tar_folder_name) {
    fs::create_directory(tars_);
  }

  // Reads the lines that the index has gained. A tar file's last line counts. The caller holds the lock.
  void read_index() {
    std::ifstream stream(tars_ / "index.jsonl", std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(index_bytes_));
    for (std::string line; std::getline(stream, line); index_bytes_ += line.size() + 1) {
      const Json json = Json::parse(line, nullptr, false);
      if (!json.contains("assets")) continue;
      const std::size_t number = json.at("number");
      if (number >= contents_.size()) contents_.resize(number + 1);
      for (const auto& member : contents_[number]) tar_of_.erase(member.first);
      contents_[number] = json.at("assets");
      for (const auto& member : contents_[number]) tar_of_[member.first] = number;
    }
  }

  bool is_current(std::size_t number, const std::string& output, const std::string& hash) const {
    return contents_[number].at(output) == hash && fs::exists(file_of(number));
  }

  // From each packed asset's folder to the number of its tar file.
  const std::map<std::string, std::size_t>& members() const { return tar_of_; }

  // Assets whose folders are gone are left out too. They join another file if they are rendered again.
  void repack(std::size_t number, const std::set<std::string>& superseded) {
    std::vector<std::string> outputs;
    for (const auto& [output, hash] : contents_[number]) {
      if (!superseded.contains(output)) outputs.push_back(output);
    }
    pack(outputs, number);
  }

  // Without a number it makes a new file, of those assets that no other run has packed meanwhile.
  void pack(std::vector<std::string> outputs, std::optional<std::size_t> number = std::nullopt) {
    const auto is_packed = [&](const std::string& output) { return !number && tar_of_.contains(output); };
    const fs::path draft = folder_.new_draft();
    for (std::erase_if(outputs, is_packed); number || !outputs.empty();) {
      const Members members = write_tar(draft, outputs);
      const FileLock held = folder_.lock();
      read_index();
      if (std::erase_if(outputs, is_packed) > 0) continue;
      const std::size_t own = number.value_or(contents_.size());
      fs::rename(draft, file_of(own));
      if (members.empty()) fs::remove(file_of(own));
      const Json line{{"number", own}, {"tar", file_of(own).filename()}, {"assets", members}, {"version", 1}};
      append_line(tars_ / "index.jsonl", line.dump() + '\n');
      return read_index();
    }
  }

 private:
  fs::path file_of(std::size_t number) const { return tars_ / fmt::format("{:06}.tar", number); }

  Members write_tar(const fs::path& file, const std::vector<std::string>& outputs) const {
    Members members;
    replace_file(file, [&](const fs::path& draft) {
      std::ofstream tar(draft, std::ios::binary);
      for (const std::string& output : outputs) {
        const std::optional<AssetResult> record = read_record(folder_.path() / output);
        if (!record) continue;
        members[output] = record->hash;
        add_asset(tar, folder_.path() / output, *record);
      }
      if (!(tar << std::string(2 * block_bytes, '\0')).flush()) throw std::system_error(errno, std::generic_category());
    });
    return members;
  }

  OutputFolder& folder_;
  fs::path tars_;
  std::uint64_t index_bytes_ = 0;
  std::vector<Members> contents_;
  std::map<std::string, std::size_t> tar_of_;
};

}  // namespace

void pack_webdataset(const DatasetRequest& request, OutputFolder& folder, const std::unordered_set<std::string>& ids,
                     const std::function<bool()>& cancelled) {
  Packer packer(folder);
  {
    const FileLock held = folder.lock();
    packer.read_index();
  }
  ManifestReader manifest(folder.path() / manifest_name);
  const std::set<std::string> superseded = manifest.superseded_folders();
  std::set<std::string> listed;
  Members own;
  manifest.for_each([&](const AssetResult& result, std::uint64_t) {
    if (!result.error.empty() || superseded.contains(result.output)) return;
    listed.insert(result.output);
    if (ids.contains(result.id)) own[result.output] = result.hash;
  });

  std::set<std::size_t> outdated;
  for (const auto& [output, number] : packer.members()) {
    const bool was_removed = !listed.contains(output) && !read_record(folder.path() / output);
    const bool has_changed = own.contains(output) && !packer.is_current(number, output, own[output]);
    if (was_removed || has_changed || superseded.contains(output)) outdated.insert(number);
  }
  for (const std::size_t number : outdated) {
    if (!cancelled()) packer.repack(number, superseded);
  }
  std::set<std::string> unpacked;
  for (const auto& [output, hash] : own) {
    if (!packer.members().contains(output)) unpacked.insert(output);
  }
  while (!unpacked.empty() && !cancelled()) {
    const auto end = std::ranges::next(unpacked.begin(), *request.assets_per_tar, unpacked.end());
    packer.pack({unpacked.begin(), end});
    unpacked.erase(unpacked.begin(), end);
  }
}

}  // namespace warpath::dataset
