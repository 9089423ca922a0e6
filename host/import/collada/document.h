// Checks a COLLADA document, and takes out the parts that Assimp misreads.
//
// Assimp recurses without end on a cycle of nodes, gets the field of view of most cameras wrong, invents the cones of
// spot lights, and gives a highlight to materials that have none. So cameras and lights are read here, and each is
// replaced by an empty node whose world transform Assimp computes. Animations and morphs are taken out too.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include <warpath/scene.h>

#include "host/import/collada/animation.h"
#include "host/import/collada/morphs.h"
#include "host/import/warnings.h"

namespace warpath::import::collada {

// Cameras and lights are in the space of their empty nodes, and listed by those nodes' names.
struct PreparedDocument {
  std::string text;
  std::map<std::string, Camera> cameras;
  std::map<std::string, Light> lights;

  std::vector<Morph> morphs;

  std::vector<AnimationClip> clips;  // if the file defines none, all its animations are one
  std::optional<std::size_t> clip;   // the one that the options ask for
  Motion motion;                     // of that clip
};

PreparedDocument prepare_document(std::string_view text, const LoadOptions& options, Warnings& warnings);

}  // namespace warpath::import::collada
