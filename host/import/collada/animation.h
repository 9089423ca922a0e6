// The channels of a COLLADA clip, as tracks.
//
// Assimp's own keys would lose the curves' shapes, a clip's start and end, the morph weights, and some of the
// channels of a node that several animations move.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/import/collada/clips.h"
#include "host/import/warnings.h"

namespace warpath::import::collada {

struct Motion {
  // By the id of a <node> that moves: a link for each of its transforms that has keys, and then one for the node
  // itself. Each lies under the one before it, but their parents are not set.
  std::map<std::string, std::vector<AnimationNode>> chains;

  std::map<std::string, AnimationTrack> weights;  // by the id of a morph's <source> of weights
};

// Channels that change anything else get a warning.
Motion read_motion(const ClipSource& clip, const ElementsById& ids, Warnings& warnings);

}  // namespace warpath::import::collada
