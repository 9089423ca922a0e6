// One run of Assimp. The result's faces have indices in range, and no more than three.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <assimp/scene.h>

#include "host/import/warnings.h"

namespace warpath::import::assimp {

// What Assimp reads in place of a file.
struct Contents {
  std::string bytes;
  const char* extension;
};

// Reads `file` if `contents` is null. Assimp's complaints become warnings. Its log is global, so threads take turns.
std::unique_ptr<const aiScene> run_assimp(const std::filesystem::path& file, const Contents* contents,
                                          Warnings& warnings);

}  // namespace warpath::import::assimp
