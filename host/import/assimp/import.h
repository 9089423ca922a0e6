// One run of Assimp. The result's faces have at most three indices, all in range.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include <assimp/scene.h>

#include "host/import/warnings.h"

namespace warpath::import::assimp {

// Assimp's log messages become warnings.
std::unique_ptr<const aiScene> import_file(const std::filesystem::path& file, Warnings& warnings);

// The same for a file in memory. `extension` has no dot.
std::unique_ptr<const aiScene> import_bytes(std::string_view bytes, const char* extension, Warnings& warnings);

}  // namespace warpath::import::assimp
