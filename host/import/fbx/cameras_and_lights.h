// The cameras and lights of an FBX file that Assimp has read.
#pragma once

#include "host/import/assimp/clip.h"
#include "host/import/warnings.h"

namespace warpath::import::fbx {

// Appends them to `scene`, in world space unless the clip moves them.
void add_cameras_and_lights(const aiScene& source, const assimp::Hierarchy& hierarchy,
                            std::optional<assimp::Clip>& clip, Scene& scene, Warnings& warnings);

}  // namespace warpath::import::fbx
