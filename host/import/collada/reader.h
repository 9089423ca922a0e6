// Reads COLLADA (.dae) files, through Assimp.
#pragma once

#include <filesystem>

#include <warpath/scene.h>

#include "host/import/warnings.h"

namespace warpath::import::collada {

// The scene is not yet repaired. Errors do not name the file.
Scene read(const std::filesystem::path& file, Warnings& warnings);

}  // namespace warpath::import::collada
