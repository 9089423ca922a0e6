// Finds the files that a model names, although the names were written on another computer.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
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

  // Tries the name as written, with percent escapes decoded, and as Latin-1; with backslashes as separators; in any
  // letter case and Unicode normal form; and then ever shorter tails of it, in `folder` and in a `textures` folder
  // there or beside it. If the model is a link, the folder of its target is tried after its own.
  //
  // Only regular local files that the options allow are found: https://host/a.png can give no more than the a.png that
  // lies beside the model. A match that may be the wrong file gets a warning.
  std::optional<std::filesystem::path> find(const std::filesystem::path& folder, const std::string& name);

  // The end of a sentence about a name that was not found.
  const char* why_absent(std::string_view name) const;

 private:
  using Path = std::filesystem::path;
  using Listing = std::multimap<std::string, std::string>;  // a folder's entries, by their case-folded names

  std::optional<Path> search(const Path& folder, const std::string& name);
  std::optional<Path> follow(const Path& folder, const Path& name);
  std::optional<Path> find_entry(const Path& folder, const Path& name);
  void check_shortened(const std::string& name, const Path& spelling, const Path& found);

  Path model_folder_;
  std::optional<Path> link_target_folder_;
  const LoadOptions& options_;
  Warnings& warnings_;
  std::map<std::string, Listing> listings_;
  std::map<Path, std::string> shortened_names_;  // for a file found by a tail, the first path that led to it
};

// A malformed escape leaves the whole text as it is.
std::string percent_decoded(const std::string& text);

}  // namespace warpath::import
