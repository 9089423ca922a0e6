// Reads the formats that have no folder of their own, through Assimp.
#pragma once

#include <filesystem>

#include <warpath/scene.h>

#include "host/import/load_context.h"

namespace warpath::import::assimp {

// The scene is not yet repaired. Errors do not name the file.
Scene read(const std::filesystem::path& file, LoadContext& context);

}  // namespace warpath::import::assimp
