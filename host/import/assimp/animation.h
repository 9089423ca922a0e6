// The animations that Assimp has read: keys of nodes, skins and morph targets. FBX's are read in host/import/fbx.
#pragma once

#include "host/import/assimp/clip.h"

namespace warpath::import::assimp {

std::vector<AnimationClip> list_clips(const aiScene& source);

// One clip of the channels of all these animations.
Clip read_clip(const aiScene& source, const Hierarchy& hierarchy, const AnimationClip& clip,
               std::span<aiAnimation* const> animations, Warnings& warnings);

}  // namespace warpath::import::assimp
