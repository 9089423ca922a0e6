// One run of Assimp. The result's faces have at most three indices, all in range.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include <assimp/scene.h>

#include "host/import/load_context.h"

namespace warpath::import::assimp {

struct Input {
  std::filesystem::path file;                // its extension chooses the importer, and side files lie beside it
  std::optional<std::string_view> contents;  // read in place of the file's own
  bool is_complete = false;                  // known not to be truncated, so an error does not suggest that
};

// Assimp's log messages become warnings.
std::unique_ptr<const aiScene> import_file(const Input& input, LoadContext& context);

}  // namespace warpath::import::assimp
