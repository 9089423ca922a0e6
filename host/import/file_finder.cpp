#include "host/import/file_finder.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/url/pct_string_view.hpp>
#include <fmt/format.h>
#include <simdutf.h>
#include <utf8proc.h>

namespace warpath::import {
namespace {

namespace fs = std::filesystem;

std::string ascii_lowercase(const std::string& text) { return boost::to_lower_copy(text, std::locale::classic()); }

// Equal for names that differ only in letter case or Unicode normal form. macOS stores names decomposed.
std::string case_folded(const std::string& name) {
  utf8proc_uint8_t* folded = nullptr;
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);  // NOLINT
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()),
                                 static_cast<utf8proc_ssize_t>(name.size()), &folded, options);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, std::free);
  return size < 0 ? ascii_lowercase(name) : std::string(folded, folded + size);
}

// The path, and what is left of it after each separator. The longest comes first.
std::vector<fs::path> tails(std::string name) {
  constexpr std::size_t longest_path = 4096;
  if (name.size() > longest_path) return {};
  std::ranges::replace(name, '\\', '/');
  if (name.starts_with("file://")) name.erase(0, 7);
  std::vector<fs::path> found{name};
  for (std::size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    if (name[slash + 1] != '/') found.emplace_back(name.substr(slash + 1));
  }
  return found;
}

// Windows programs write names in their code page, and archivers turn the files' own names into UTF-8.
std::string utf8_of_latin1(const std::string& name) {
  std::string utf8(2 * name.size(), '\0');
  utf8.resize(simdutf::convert_latin1_to_utf8(name.data(), name.size(), utf8.data()));
  return utf8;
}

}  // namespace

FileFinder::FileFinder(const Path& model, const LoadOptions& options, Warnings& warnings)
    : model_folder_(model.parent_path()), options_(options), warnings_(warnings) {
  std::error_code error;
  if (fs::is_symlink(model, error)) link_target_folder_ = fs::canonical(model, error).parent_path();
}

std::optional<fs::path> FileFinder::find(const Path& folder, const std::string& name) {
  std::optional<Path> found = search(folder, name);
  if (found || !link_target_folder_ || folder != model_folder_) return found;
  found = search(*link_target_folder_, name);
  if (found) warnings_.add_correction("files beside the target of a linked model are found");
  return found;
}

std::optional<fs::path> FileFinder::search(const Path& folder, const std::string& name) {
  std::vector<std::vector<Path>> spellings{tails(name)};
  std::size_t most = spellings[0].size();
  for (const std::string& other : {percent_decoded(name), utf8_of_latin1(name)}) {
    if (other != name) most = std::max(most, spellings.emplace_back(tails(other)).size());
  }
  for (const Path base : {"", "textures", "../textures"}) {
    for (std::size_t dropped = 0; dropped < most; ++dropped) {
      for (const std::vector<Path>& spelling : spellings) {
        if (dropped >= spelling.size()) continue;
        std::optional<Path> found = follow(folder, base / spelling[dropped]);
        if (found && dropped > 0) check_shortened(name, spelling[0], *found);
        if (found) return found;
      }
    }
  }
  return std::nullopt;
}

// A path from another computer cannot exist here, so its tail is the best guess, unless two paths have the same tail.
// But a path into a subfolder should exist, and a file of that name elsewhere may belong to another material.
void FileFinder::check_shortened(const std::string& name, const Path& spelling, const Path& found) {
  const std::string wanted = case_folded(spelling.lexically_normal().native());
  if (("/" + case_folded(found.lexically_normal().native())).ends_with("/" + wanted)) return;
  const bool foreign = wanted.starts_with('/') || wanted.starts_with("../") || wanted.find(':') != std::string::npos;
  const bool shared = shortened_names_.try_emplace(found, wanted).first->second != wanted;
  if (foreign && !shared) return;
  warnings_.add(fmt::format("\"{}\" {}, and \"{}\" is used in its place", name, why_absent(name), found.string()));
}

std::optional<fs::path> FileFinder::follow(const Path& folder, const Path& name) {
  std::optional<Path> path = folder;
  for (const Path& step : name) {
    path = find_entry(*path, step);
    if (!path) return std::nullopt;
  }
  std::error_code error;
  return fs::is_regular_file(*path, error) && options_.allows(*path) ? path : std::nullopt;
}

// The exact name wins, then one that differs only in the case of ASCII letters, and then the first in order.
std::optional<fs::path> FileFinder::find_entry(const Path& folder, const Path& name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  const auto [listing, added] = listings_.try_emplace(folder.native());
  if (added) {
    for (fs::directory_iterator entry(folder / ".", error); entry != fs::directory_iterator(); entry.increment(error)) {
      const std::string entry_name = entry->path().filename();
      listing->second.emplace(case_folded(entry_name), entry_name);
    }
  }
  std::optional<std::pair<bool, std::string>> best;
  for (auto [entry, end] = listing->second.equal_range(case_folded(name)); entry != end; ++entry) {
    std::pair candidate(ascii_lowercase(entry->second) != ascii_lowercase(name), entry->second);
    if (!best || candidate < *best) best = std::move(candidate);
  }
  if (!best) return std::nullopt;
  if (best->first) warnings_.add_correction("file names match in any Unicode normal form and letter case");
  return folder / best->second;
}

const char* FileFinder::why_absent(std::string_view name) const {
  const bool remote = name.find("://") != std::string_view::npos && !name.starts_with("file:");
  if (remote) return "is on a network, from which nothing is fetched";
  return options_.confine ? "was not found inside the folder of `LoadOptions::confine`" : "was not found";
}

std::string percent_decoded(const std::string& text) {
  const auto escaped = boost::urls::make_pct_string_view(text);
  return escaped ? escaped->decode() : text;
}

}  // namespace warpath::import
