// What the readers of animation share: choosing a clip, repairing its keys, and building its nodes.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/import/load_context.h"
#include "host/scene/animation/tracks.h"

namespace warpath::import {

// The index of the clip that LoadOptions::animation asks for; absent if it asks for none, or for the first of none.
std::optional<std::size_t> choose_clip(const std::vector<AnimationClip>& clips, const LoadOptions& options);

// Drops the keys that are not finite and sorts the rest, with warnings. Returns whether the track can be used.
bool repair_keys(AnimationTrack& track, const std::string& clip, Warnings& warnings);

AnimationTrack constant_track(Property property, std::vector<float> value, std::string field = {});

template <typename Numbers>
void add_key(AnimationTrack& track, double time, const Numbers& values) {
  track.times.push_back(time);
  for (const double value : values) track.values.push_back(static_cast<float>(value));
}

// Moves the node's matrix into its translation, rotation and scale, which keys replace. Any shear is lost.
void decompose(AnimationNode& node);

// A node of a file's hierarchy.
struct SourceNode {
  AnimationNode own;   // its parent is an index among the SourceNodes, in any order; its tracks move or hide it
  Transform to_world;  // in the rest pose
  bool hidden = false;
};

// Makes an Animation of only those nodes that something is attached to, and their moving ancestors.
class AnimationBuilder {
 public:
  // The nodes have no cycle.
  AnimationBuilder(const AnimationClip& clip, std::vector<SourceNode> nodes);

  // Whether a track moves or hides the node, or one above it.
  bool moves(std::size_t node) const { return states_[node].moves || blinks(node); }
  bool blinks(std::size_t node) const { return states_[node].blinks; }

  // In Animation::nodes. The second has only the node's visibility, and does not move.
  std::uint32_t node_for(std::size_t node) { return find_or_add(node, true); }
  std::uint32_t visibility_for(std::size_t node) { return find_or_add(node, false); }

  std::uint32_t add(AnimationNode node);

  // For a light or a camera: node_for(), or a node below that which holds the object's tracks.
  std::uint32_t attach(std::size_t node, const std::vector<AnimationTrack>& tracks);

  Animation finish() { return std::move(animation_); }

 private:
  struct State {
    bool known = false, moves = false, blinks = false;
  };

  std::uint32_t find_or_add(std::size_t node, bool with_transform);

  std::vector<SourceNode> sources_;
  std::vector<State> states_;
  std::map<std::pair<std::size_t, bool>, std::uint32_t> added_;
  Animation animation_;
  std::uint64_t values_ = 0;
};

}  // namespace warpath::import
