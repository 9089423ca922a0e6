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

// `wanted` in a form that can be compared, or nothing if `found` ends in all the folders that it names.
std::string lost_path(const fs::path& wanted, const fs::path& found) {
  std::string path = case_folded(wanted.lexically_normal().native());
  std::size_t start = 0;
  while (path.compare(start, 3, "../") == 0) start += 3;
  if (("/" + case_folded(found.lexically_normal().native())).ends_with("/" + path.substr(start))) path.clear();
  return path;
}

}  // namespace

FileFinder::FileFinder(const Path& model, const LoadOptions& options, Warnings& warnings)
    : model_folder_(model.parent_path()), options_(options), warnings_(warnings) {
  std::error_code error;
  if (fs::is_symlink(model, error)) link_target_folder_ = fs::canonical(model, error).parent_path();
}

std::optional<fs::path> FileFinder::find(const std::vector<Path>& folders, const std::string& name) {
  std::vector<Path> roots = folders;
  if (link_target_folder_ && std::ranges::count(folders, model_folder_) > 0) roots.push_back(*link_target_folder_);
  Spellings spellings;
  for (const std::string& text : {name, percent_decoded(name), utf8_of_latin1(name)}) {
    std::vector<Path> spelling = tails(text);
    if (!spelling.empty() && std::ranges::count(spellings, spelling) == 0) spellings.push_back(std::move(spelling));
  }
  std::optional<Match> match = find_whole(roots, spellings);
  if (!match && !leaves_confinement(roots, spellings)) match = guess(roots, spellings);
  if (!match) return std::nullopt;
  if (match->root == folders.size()) warnings_.add_correction("files beside the target of a linked model are found");
  check_match(name, *match);
  found_.insert(match->file);
  return match->file;
}

std::optional<FileFinder::Match> FileFinder::find_whole(const std::vector<Path>& roots, const Spellings& spellings) {
  for (const bool any_case : {false, true}) {
    for (std::size_t root = 0; root < roots.size(); ++root) {
      for (const std::vector<Path>& spelling : spellings) {
        const std::optional<Path> file = any_case ? follow(roots[root], spelling[0]) : roots[root] / spelling[0];
        if (file && is_readable(*file)) return Match{*file, root};
      }
    }
  }
  return std::nullopt;
}

// It does not depend on whether the file exists, so that a model cannot find out what lies outside.
bool FileFinder::leaves_confinement(const std::vector<Path>& roots, const Spellings& spellings) const {
  if (!options_.confine) return false;
  std::error_code error;
  const Path limit = fs::canonical(*options_.confine, error);
  for (const Path& root : roots) {
    if (!options_.allows(root / ".")) continue;
    for (const std::vector<Path>& spelling : spellings) {
      if (spelling[0].is_absolute()) continue;
      const Path target = fs::weakly_canonical(fs::canonical(root / ".", error) / spelling[0], error);
      if (!error && std::ranges::mismatch(limit, target).in1 != limit.end()) return true;
    }
  }
  return false;
}

std::optional<FileFinder::Match> FileFinder::guess(const std::vector<Path>& roots, const Spellings& spellings) {
  std::size_t most = 0;
  for (const std::vector<Path>& spelling : spellings) most = std::max(most, spelling.size());
  for (std::size_t root = 0; root < roots.size(); ++root) {
    for (const Path base : {"", "textures", "../textures"}) {
      for (std::size_t dropped = base.empty() ? 1 : 0; dropped < most; ++dropped) {
        for (const std::vector<Path>& spelling : spellings) {
          if (dropped >= spelling.size()) continue;
          const std::optional<Path> file = follow(roots[root], base / spelling[dropped]);
          if (file && is_readable(*file)) return Match{*file, root, dropped > 0 ? lost_path(spelling[0], *file) : ""};
        }
      }
    }
  }
  return std::nullopt;
}

// An absolute path from another computer cannot exist here, so its tail is the best guess, unless another name leads to
// the same file. But a relative path should exist, and a file of that name elsewhere may belong to another material.
// So may one that stands in for a path outside the confining folder.
void FileFinder::check_match(const std::string& name, const Match& match) {
  const auto warn = [&](const std::string& written) {
    warnings_.add(
        fmt::format("\"{}\" {}, and \"{}\" is used in its place", written, why_absent(written), match.file.string()));
  };
  const std::string& lost = match.lost_path;
  const bool foreign = lost.starts_with('/') ? !options_.confine : lost.find(':') != std::string::npos;
  const auto& [first_lost, first_name] =
      first_names_.try_emplace(match.file.lexically_normal(), lost, name).first->second;
  const bool shared = first_lost != lost;
  if (!lost.empty() && (shared || !foreign)) warn(name);
  if (!first_lost.empty() && shared) warn(first_name);
}

bool FileFinder::is_readable(const Path& file) const {
  std::error_code error;
  return fs::is_regular_file(file, error) && options_.allows(file);
}

std::optional<fs::path> FileFinder::follow(const Path& folder, const Path& name) {
  std::optional<Path> path = folder;
  for (const Path& step : name) {
    path = find_entry(*path, step);
    if (!path) break;
  }
  return path;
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
