// The clips of a COLLADA document. They are listed from the XML, so that Assimp reads no animation of a still scene.
#pragma once

#include <optional>
#include <vector>

#include <pugixml.hpp>

#include <warpath/scene.h>

namespace warpath::import::collada {

// If the document defines no clip, all its animations are one.
std::vector<AnimationClip> list_clips(pugi::xml_node root);

// Without a clip, it removes every animation.
void keep_only_clip(pugi::xml_node root, std::optional<std::size_t> clip);

}  // namespace warpath::import::collada
