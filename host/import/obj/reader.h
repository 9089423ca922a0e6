// Reads Wavefront OBJ files with their MTL libraries.
#pragma once

#include <filesystem>

#include <warpath/scene.h>

#include "host/import/load_context.h"

namespace warpath::import::obj {

// The scene is not yet repaired. Errors do not name the file.
Scene read(const std::filesystem::path& file, LoadContext& context);

}  // namespace warpath::import::obj
