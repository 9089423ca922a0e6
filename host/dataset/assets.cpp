#include "host/dataset/assets.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_set>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <warpath/error.h>

#include "host/dataset/output/output_folder.h"
#include "host/dataset/sha256.h"
#include "host/import/common/lines.h"
#include "host/import/diagnose.h"
#include "host/system/files.h"

namespace warpath::dataset {
namespace {

namespace fs = std::filesystem;
using import::is_one_of;

constexpr std::size_t max_name_length = 64;

bool exists_or_dangles(const fs::path& path) {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error));
}

// Links among its folders are resolved even if the file is missing, so an asset has one id whether it is there or not.
std::string source_of(const fs::path& path) {
  const fs::path whole = fs::absolute(path);
  std::error_code error;
  const fs::path source = fs::weakly_canonical(whole, error);
  return error ? whole.lexically_normal() : source;
}

// A relative path may start at the list's folder or at the current one.
fs::path resolve_entry(const fs::path& list, std::string_view line) {
  std::string_view name = import::trimmed(line);
  if (name.size() > 2 && name.front() == name.back() && (name.front() == '"' || name.front() == '\''))
    name = name.substr(1, name.size() - 2);
  std::string with_slashes(name);
  std::ranges::replace(with_slashes, '\\', '/');
  for (const fs::path& entry : {fs::path(line), fs::path(name), fs::path(with_slashes)}) {
    fs::path beside = list.parent_path() / entry;
    if (!exists_or_dangles(entry) && !exists_or_dangles(beside)) continue;
    if (!exists_or_dangles(entry)) return beside;
    if (!exists_or_dangles(beside) || source_of(entry) == source_of(beside)) return entry;
    throw Error(fmt::format("{}: \"{}\" is one file beside the list and another in the current folder; give full paths",
                            list.string(), entry.string()));
  }
  return name.starts_with('#') ? fs::path() : list.parent_path() / name;
}

bool is_list(const fs::path& path) {
  std::error_code error;
  return is_one_of(lowercase_extension(path), {".txt", ".lst", ".list"}) && !fs::is_directory(path, error);
}

std::vector<fs::path> entries_of(const fs::path& list, std::string text) {
  if (text.find('\0') != std::string::npos)
    throw Error(list.string() + ": it is UTF-16, or not text at all; save it as UTF-8, with a path on each line");
  if (text.starts_with(import::byte_order_mark)) text.erase(0, import::byte_order_mark.size());
  std::ranges::replace(text, '\r', '\n');
  std::vector<fs::path> entries;
  for (const auto part : std::views::split(text, '\n')) {
    const std::string_view line(part.begin(), part.end());
    if (import::trimmed(line).empty()) continue;
    if (fs::path entry = resolve_entry(list, line); !entry.empty()) entries.push_back(std::move(entry));
  }
  return entries;
}

class Search {
 public:
  explicit Search(std::vector<std::string>& notes) : notes_(notes) {}

  void add_input(const fs::path& input) {
    if (!exists_or_dangles(input))
      throw Error(fmt::format("{}: there is no such file or folder; check the path", input.string()));
    if (!is_list(input)) return add_named(input);
    for (const fs::path& entry : entries_of(input, read_file(input))) add_named(entry);
  }

  void add_listed(const std::string& text) {
    for (const fs::path& entry : entries_of("the list of paths", text))
      is_list(entry) ? add_input(entry) : add_named(entry);
  }

  std::vector<Asset> finish() {
    if (native_files_ > 0) {
      notes_.push_back(fmt::format("{} Blender and USD files were left out; export them as GLB", native_files_));
    }
    if (linked_folders_ > 0)
      notes_.push_back(fmt::format("{} links to folders were not followed; give each as an input", linked_folders_));
    return std::move(assets_);
  }

 private:
  void add_named(const fs::path& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) return add_folder(path, path.native().size());
    assets_.push_back({path});
  }

  // Hidden files, links to folders, and the folders of an earlier run are passed over.
  void add_folder(const fs::path& folder, std::uint32_t root_length) {
    if (folder.native().size() > root_length && read_record(folder)) return;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      const std::string name = entry.path().filename();
      const std::string extension = lowercase_extension(name);
      std::error_code ignored;
      if (name.starts_with('.') || name == "__MACOSX") continue;
      if (entry.is_directory(ignored)) {
        if (!entry.is_symlink(ignored)) add_folder(entry.path(), root_length);
        linked_folders_ += entry.is_symlink(ignored) ? 1 : 0;
      } else if (is_one_of(extension, {".3ds", ".3mf", ".dae", ".dxf", ".fbx", ".glb", ".gltf", ".lwo", ".obj", ".off",
                                       ".ply", ".stl", ".vrm", ".x", ".x3d"})) {
        assets_.push_back({entry.path(), root_length});
      } else if (is_one_of(extension, {".blend", ".usd", ".usda", ".usdc", ".usdz"})) {
        ++native_files_;
      }
    }
    if (error) notes_.push_back(fmt::format("{}: cannot search it ({})", folder.string(), error.message()));
  }

  std::vector<std::string>& notes_;
  std::vector<Asset> assets_;
  std::uint64_t native_files_ = 0;
  std::uint64_t linked_folders_ = 0;
};

std::uint64_t short_hash(std::string_view text) { return std::stoull(sha256(text).substr(0, 16), nullptr, 16); }

// Assets whose `key` is not unique get the hash of `longer_key` as their suffix.
void tell_apart(std::vector<Asset>& assets, const auto& key, const auto& longer_key) {
  std::vector<std::uint64_t> keys;
  keys.reserve(assets.size());
  for (const Asset& asset : assets) keys.push_back(short_hash(key(asset)));
  std::vector<std::uint64_t> sorted = keys;
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < assets.size(); ++i) {
    if (std::ranges::equal_range(sorted, keys[i]).size() > 1) assets[i].suffix = short_hash(longer_key(assets[i]));
  }
}

std::string full_path(const Asset& asset) { return fs::absolute(asset.path).lexically_normal(); }

// This much of each full path, with its last slash, is the deepest folder that holds them all.
std::size_t common_folder_length(const std::vector<Asset>& assets) {
  std::string common = full_path(assets.front());
  for (const Asset& asset : assets) {
    const std::string path = full_path(asset);
    common.erase(std::ranges::mismatch(common, path).in1, common.end());
  }
  return common.rfind('/') + 1;
}

// Case does not count, as some file systems have none. A suffix comes from a part of the path that stays the same if
// the models move together, so that a later run finds their folders.
void add_suffixes(std::vector<Asset>& assets) {
  const auto name = [](const Asset& asset) { return boost::to_lower_copy(name_of(asset)); };
  const auto within_all = [start = common_folder_length(assets)](const Asset& asset) {
    return full_path(asset).substr(start);
  };
  const auto within_input = [&](const Asset& asset) {
    if (asset.root_length == 0) return within_all(asset);
    return fs::path(asset.path.substr(asset.root_length)).relative_path().lexically_normal().string();
  };
  tell_apart(assets, name, within_input);
  tell_apart(assets, within_input, within_all);
}

}  // namespace

std::vector<Asset> find_assets(const DatasetRequest& request, std::vector<std::string>& notes) {
  Search search(notes);
  for (const fs::path& input : request.inputs) search.add_input(input);
  search.add_listed(request.list);
  std::vector<Asset> assets = search.finish();
  if (assets.empty()) {
    throw Error("no model was found; " +
                (notes.empty() ? "give models, folders of them, or a .txt file of their paths" : notes.back()));
  }

  std::ranges::sort(assets, {}, [](const Asset& asset) { return std::tie(asset.path, asset.root_length); });
  std::unordered_set<std::uint64_t> sources;
  const std::size_t repeats = std::erase_if(
      assets, [&](const Asset& asset) { return !sources.insert(short_hash(source_of(asset.path))).second; });
  if (repeats > 0) notes.push_back(fmt::format("{} paths lead to a file that another names, and count once", repeats));
  add_suffixes(assets);

  std::uint64_t index = 0;
  std::erase_if(assets, [&](const Asset&) { return index++ % request.shards != request.shard; });
  assets.shrink_to_fit();
  return assets;
}

std::string name_of(const Asset& asset) {
  std::string name = fs::path(asset.path).stem().string().substr(0, max_name_length);
  const auto is_plain = [](unsigned char letter) {
    return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '-');
  };
  std::ranges::replace_if(name, std::not_fn(is_plain), '_');
  return name.empty() || name.starts_with('-') ? '_' + name.substr(name.empty() ? 0 : 1) : name;
}

AssetResult identify(const Asset& asset) {
  AssetResult result{.asset = asset.path, .source = source_of(asset.path)};
  result.id = sha256(result.source).substr(0, 16);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(asset.path, error);
  const auto time = std::chrono::file_clock::to_sys(fs::last_write_time(asset.path, error));
  if (!error) result.stamp = fmt::format("{}@{}", size, time.time_since_epoch().count());
  return result;
}

}  // namespace warpath::dataset
