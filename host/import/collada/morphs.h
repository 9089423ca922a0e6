// COLLADA's morph controllers. Assimp refuses a file that has one, so it is given their meshes alone.
#pragma once

#include <string>
#include <vector>

#include "host/import/assimp/clip.h"
#include "host/import/collada/elements.h"

namespace warpath::import::collada {

// It deforms its base geometry wherever that is used, since Blender does not instantiate the controller.
struct Morph {
  std::string weights_id;
  std::vector<double> weights;  // at rest; one for each target
  bool is_relative = false;     // the targets hold offsets, not positions

  // The names of nodes that each hold one geometry and nothing else.
  std::vector<std::string> bases, targets;
};

// Takes the controllers out of the document, and adds those nodes.
std::vector<Morph> extract_morphs(Element root, const ElementsById& ids);

// Hides the targets. A morph whose weights have a track, by Morph::weights_id, goes into `clip`. Any other moves the
// vertices of `source` by its weights at rest.
void apply_morphs(const std::vector<Morph>& morphs, const std::map<std::string, AnimationTrack>& tracks,
                  const aiScene& source, assimp::Hierarchy& hierarchy, assimp::Clip::Source& clip, Warnings& warnings);

}  // namespace warpath::import::collada
