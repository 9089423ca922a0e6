// The state of one call of load_scene, which every reader is given.
#pragma once

#include <filesystem>
#include <vector>

#include <warpath/scene.h>

#include "host/import/file_finder.h"
#include "host/import/warnings.h"

namespace warpath::import {

struct LoadContext {
  LoadContext(const std::filesystem::path& model, const LoadOptions& load_options)
      : options(load_options), files(model, load_options, warnings) {}

  const LoadOptions& options;
  Warnings warnings;
  FileFinder files;
  std::vector<std::filesystem::path> texture_files;  // those that were read
  std::vector<std::filesystem::path> opened_by_assimp;
};

}  // namespace warpath::import
