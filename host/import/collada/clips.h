// The clips of a COLLADA document.
#pragma once

#include <vector>

#include <warpath/scene.h>

#include "host/import/collada/elements.h"

namespace warpath::import::collada {

// A stretch of the time of some animations. Several clips may cut theirs from the same ones.
struct ClipSource {
  AnimationClip clip;
  double start = 0;                 // in seconds; it becomes time 0
  std::vector<Element> animations;  // or libraries of them
};

// If the document defines no clip, all its animations are one.
std::vector<ClipSource> list_clips(Element root, const ElementsById& ids);

// Those of nested animations too, and each once.
std::vector<Element> channels_of(const ClipSource& clip);

}  // namespace warpath::import::collada
