// Converts the meshes, instances, materials and textures of an Assimp scene.
#pragma once

#include <filesystem>
#include <string>

#include "host/import/assimp/clip.h"
#include "host/import/assimp/materials.h"

namespace warpath::import::assimp {

// The program that wrote the file, if it says.
std::string generator_of(const aiScene& source);

// Only the materials that the meshes use are read. Their textures are looked for from `folder`. Cameras and lights
// are left to the caller, because each of Assimp's importers gives their angles and strengths differently. So are
// listing the clips and finishing this one.
Scene convert_scene(const aiScene& source, const Hierarchy& hierarchy, std::optional<Clip>& clip,
                    const std::filesystem::path& folder, MaterialDialect dialect, LoadContext& context);

}  // namespace warpath::import::assimp
