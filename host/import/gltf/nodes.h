// The node hierarchy of a glTF document.
#pragma once

#include <vector>

#include <warpath/scene.h>

#include "host/import/gltf/document.h"

namespace warpath::import::gltf {

struct PlacedNode {
  Transform to_world;
  bool in_scene = false;  // the default one
  bool shown = false;     // in that scene, and not hidden by KHR_node_visibility
};

// One for each of the document's nodes. Refuses cycles, and nodes with two parents.
std::vector<PlacedNode> place_nodes(const Document& document);

// The transforms of the node's mesh relative to the node: one, unless it has EXT_mesh_gpu_instancing.
std::uint64_t count_instances(const Document& document, const Value& node);
std::vector<Transform> read_instances(const Document& document, const Value& node);

// For each joint of the skin, the transform from the bind pose to world space.
std::vector<Transform> pose_joints(const Document& document, const Value& skin, const std::vector<PlacedNode>& nodes);

}  // namespace warpath::import::gltf
