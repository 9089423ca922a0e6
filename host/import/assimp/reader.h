// Every format but glTF to a Scene that is still to be repaired. Errors do not name the file.
#pragma once

#include <filesystem>
#include <string>

#include <warpath/scene.h>

#include "host/import/warnings.h"

namespace warpath::import::assimp {

// `extension`, in lower case, says what format the file is in.
Scene read(const std::filesystem::path& file, const std::string& extension, Warnings& warnings);

}  // namespace warpath::import::assimp
