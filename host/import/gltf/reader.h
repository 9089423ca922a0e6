// glTF 2.0 and GLB files to a Scene that is still to be repaired. Errors do not name the file.
#pragma once

#include <filesystem>

#include <warpath/scene.h>

#include "host/import/warnings.h"

namespace warpath::import::gltf {

Scene read(const std::filesystem::path& file, Warnings& warnings);

}  // namespace warpath::import::gltf
