// Finds the files that a model names, although the names were written on another computer.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <warpath/scene.h>

#include "host/import/warnings.h"

namespace warpath::import {

// For one thread. Each folder is listed at most once.
class FileFinder {
 public:
  FileFinder(const std::filesystem::path& model, const LoadOptions& options, Warnings& warnings);

  // Tries the whole name in each of the folders: as written, with percent escapes decoded, and as Latin-1; with
  // backslashes as separators; and then in any letter case and Unicode normal form. Only then does it try ever shorter
  // tails of it, in each folder and in a `textures` folder there or beside it. If the model is a link, the folder of
  // its target counts as the last of the folders.
  //
  // Only regular local files that the options allow are found: https://host/a.png can give no more than the a.png that
  // lies beside the model, and a relative path out of the confining folder gives nothing. A match that may be the wrong
  // file gets a warning.
  std::optional<std::filesystem::path> find(const std::vector<std::filesystem::path>& folders, const std::string& name);

  // All that find() has returned.
  const std::set<std::filesystem::path>& found() const { return found_; }

  // The end of a sentence about a name that was not found.
  const char* why_absent(std::string_view name) const;

 private:
  using Path = std::filesystem::path;
  using Listing = std::multimap<std::string, std::string>;  // a folder's entries, by their case-folded names
  using Spellings = std::vector<std::vector<Path>>;         // of one name; each is the whole path, then its tails

  struct Match {
    Path file;
    std::size_t root;
    std::string lost_path;  // the path that was asked for, if the file lies in other folders than it names
  };

  std::optional<Match> find_whole(const std::vector<Path>& roots, const Spellings& spellings);
  bool leaves_confinement(const std::vector<Path>& roots, const Spellings& spellings) const;
  std::optional<Match> guess(const std::vector<Path>& roots, const Spellings& spellings);
  void check_match(const std::string& name, const Match& match);
  bool is_readable(const Path& file) const;
  std::optional<Path> follow(const Path& folder, const Path& name);
  std::optional<Path> find_entry(const Path& folder, const Path& name);

  Path model_folder_;
  std::optional<Path> link_target_folder_;
  const LoadOptions& options_;
  Warnings& warnings_;
  std::map<std::string, Listing> listings_;
  std::map<Path, std::pair<std::string, std::string>> first_names_;  // by file, its first match's lost path and name
  std::set<Path> found_;
};

// A malformed escape leaves the whole text as it is.
std::string percent_decoded(const std::string& text);

}  // namespace warpath::import
