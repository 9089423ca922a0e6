// An FBX take as a clip. Its curves are sampled, and at each sample the models are placed as those of a still scene
// are. Assimp's own keys would lose the curves' shapes, `InheritType`, in-between shapes and the skins' bind matrices.
#pragma once

#include "host/import/assimp/clip.h"
#include "host/import/fbx/curves.h"
#include "host/import/fbx/pose.h"

namespace warpath::import::fbx {

// `source` is Assimp's reading of the document. `tree` is what apply_pose() returned for `hierarchy`.
assimp::Clip read_clip(const Document& document, const Take& take, const aiScene& source,
                       const assimp::Hierarchy& hierarchy, const ModelTree& tree, Warnings& warnings);

}  // namespace warpath::import::fbx
