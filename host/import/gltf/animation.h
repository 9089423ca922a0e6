// A glTF document's animations, with the channels of KHR_animation_pointer.
#pragma once

#include <map>
#include <vector>

#include "host/import/common/clips.h"
#include "host/import/gltf/nodes.h"

namespace warpath::import::gltf {

// By the JSON alone where it can. A fault in an animation is reported only when that one is read.
std::vector<AnimationClip> list_clips(const Document& document);

// Tracks by the index of what they change in the document.
using TracksByIndex = std::map<std::size_t, std::vector<AnimationTrack>>;

struct Clip {
  AnimationBuilder builder;
  TracksByIndex weights;  // of nodes
  TracksByIndex cameras, lights, materials;

  // Where a property is the product or the composition of several values and only some have keys, the others get
  // constant tracks.
  static Clip read(const Document& document, std::size_t index, const std::vector<PlacedNode>& nodes,
                   Warnings& warnings);
};

// In the rest pose, or at some time of the clip.
inline bool may_be_shown(const std::vector<PlacedNode>& nodes, std::size_t node, const std::optional<Clip>& clip) {
  return nodes[node].is_shown() || (nodes[node].in_scene && clip && clip->builder.blinks(node));
}

// Empty if there are none.
const std::vector<AnimationTrack>& tracks_of(const TracksByIndex& tracks, std::size_t index);

}  // namespace warpath::import::gltf
