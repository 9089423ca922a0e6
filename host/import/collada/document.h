// Checks a COLLADA document, and takes out the parts that Assimp misreads.
//
// Assimp recurses without end on a cycle of nodes, gets the field of view of most cameras wrong, invents the cones of
// spot lights, and gives a highlight to materials that have none. So cameras and lights are read here, and each is
// replaced by an empty node whose world transform Assimp computes.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include <warpath/scene.h>

#include "host/import/warnings.h"

namespace warpath::import::collada {

// Cameras and lights are in the space of their empty nodes, and listed by those nodes' names.
struct PreparedDocument {
  std::string text;
  std::map<std::string, Camera> cameras;
  std::map<std::string, Light> lights;

  std::vector<AnimationClip> clips;  // if the file defines none, all its animations are one
  std::optional<std::size_t> clip;   // the one that the options ask for; the text has no other animation
};

PreparedDocument prepare_document(std::string_view text, const LoadOptions& options, Warnings& warnings);

}  // namespace warpath::import::collada
