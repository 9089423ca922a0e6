// Assimp 6.0 refuses an X3D texture whose name has no space in it, and drops the last space from one that has.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpath::import::assimp {

// The document with each texture's first name in a form that Assimp reads. Nothing if it has no textures or is damaged.
std::optional<std::string> rewrite_x3d_textures(std::string_view text);

}  // namespace warpath::import::assimp
