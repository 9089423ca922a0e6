// Reads glTF 2.0 and GLB files.
#pragma once

#include <filesystem>

#include <warpath/scene.h>

#include "host/import/load_context.h"

namespace warpath::import::gltf {

// The scene is not yet repaired. Errors do not name the file.
Scene read(const std::filesystem::path& file, LoadContext& context);

}  // namespace warpath::import::gltf
