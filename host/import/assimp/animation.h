// The animations that Assimp has read: keys of nodes, skins and morph targets. FBX and DAE read their own keys.
#pragma once

#include "host/import/assimp/clip.h"

namespace warpath::import::assimp {

std::vector<AnimationClip> list_clips(const aiScene& source);

// The nodes, skins and morph targets, with no keys.
Clip::Source read_rig(const aiScene& source, const Hierarchy& hierarchy);

Clip read_clip(const aiScene& source, const Hierarchy& hierarchy, const AnimationClip& clip,
               const aiAnimation& animation, Warnings& warnings);

}  // namespace warpath::import::assimp
