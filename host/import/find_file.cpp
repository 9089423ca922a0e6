#include "host/import/find_file.h"

#include <algorithm>
#include <vector>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/url/pct_string_view.hpp>
#include <simdutf.h>

namespace warpath::import {
namespace {

namespace fs = std::filesystem;

// Of several entries that differ only in case, the exact one wins, and then the first in order.
std::optional<fs::path> find_entry(const fs::path& folder, const fs::path& name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  std::optional<fs::path> found;
  for (fs::directory_iterator entry(folder / ".", error); entry != fs::directory_iterator(); entry.increment(error)) {
    const fs::path candidate = folder / entry->path().filename();
    if (boost::iequals(candidate.filename().native(), name.native()) && (!found || candidate < *found))
      found = candidate;
  }
  return found;
}

std::optional<fs::path> follow(const fs::path& folder, const fs::path& name) {
  std::optional<fs::path> path = folder;
  for (const fs::path& step : name) {
    path = find_entry(*path, step);
    if (!path) return std::nullopt;
  }
  std::error_code error;
  return fs::is_regular_file(*path, error) ? path : std::nullopt;
}

// The longest first.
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

std::optional<fs::path> find_file(const fs::path& folder, const std::string& name) {
  std::vector<std::vector<fs::path>> spellings{tails(name)};
  std::size_t most = spellings[0].size();
  for (const std::string& other : {percent_decoded(name), utf8_of_latin1(name)}) {
    if (other != name) most = std::max(most, spellings.emplace_back(tails(other)).size());
  }
  for (const fs::path base : {"", "textures", "../textures"}) {
    for (std::size_t dropped = 0; dropped < most; ++dropped) {
      for (const std::vector<fs::path>& spelling : spellings) {
        if (dropped >= spelling.size()) continue;
        if (auto found = follow(folder, base / spelling[dropped])) return found;
      }
    }
  }
  return std::nullopt;
}

const char* why_absent(std::string_view name) {
  const bool remote = name.find("://") != std::string_view::npos && !name.starts_with("file:");
  return remote ? "is on a network, from which nothing is fetched" : "was not found";
}

std::string percent_decoded(const std::string& text) {
  const auto escaped = boost::urls::make_pct_string_view(text);
  return escaped ? escaped->decode() : text;
}

}  // namespace warpath::import
