// The node hierarchy of a glTF document.
#pragma once

#include <vector>

#include <warpath/scene.h>

#include "host/import/gltf/document.h"

namespace warpath::import::gltf {

struct PlacedNode {
  Transform to_world;
  bool in_scene = false;  // the default one
  bool hidden = false;    // by KHR_node_visibility
  std::optional<std::uint32_t> parent;

  bool is_shown() const { return in_scene && !hidden; }
};

// Its own transform and visibility, under these tracks.
AnimationNode read_node(const Value& node, const std::vector<AnimationTrack>& tracks);

// One for each of the document's nodes. Refuses cycles, and nodes with two parents.
std::vector<PlacedNode> place_nodes(const Document& document);

// The transforms of the node's mesh relative to the node: one, unless it has EXT_mesh_gpu_instancing.
std::uint64_t count_instances(const Document& document, const Value& node);
std::vector<Transform> read_instances(const Document& document, const Value& node);

// Their nodes are the document's.
std::vector<Joint> read_joints(const Document& document, const Value& skin);

// For each joint of the skin, the transform from the bind pose to world space.
std::vector<Transform> pose_joints(const Document& document, const Value& skin, const std::vector<PlacedNode>& nodes);

}  // namespace warpath::import::gltf
