// Reads the scenes of pbrt-v4.
#pragma once

#include <filesystem>

#include <warpath/scene_file.h>

#include "host/import/load_context.h"

namespace warpath::import::pbrt {

// The scene is not yet repaired. Errors do not name the file.
SceneFile read(const std::filesystem::path& file, LoadContext& context);

}  // namespace warpath::import::pbrt
