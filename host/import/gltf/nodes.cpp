#include "host/import/gltf/nodes.h"

#include <optional>

#include "host/import/common/clips.h"
#include "host/import/gltf/accessor.h"
#include "host/scene/transform.h"

namespace warpath::import::gltf {
namespace {

template <typename Number>
Transform from_column_major(const std::array<Number, 16>& m) {
  return from_columns({m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]});
}

Transform local_transform(const Value& node) {
  if (const Value matrix = node["matrix"]) return from_column_major(matrix.numbers(std::array<double, 16>{}));
  return compose(node["translation"].numbers(Double3{}), node["rotation"].numbers(Quaternion{0, 0, 0, 1}),
                 node["scale"].numbers(Double3{1, 1, 1}));
}

bool is_visible(const Value& node) { return node.extension("KHR_node_visibility")["visible"].flag(true); }

std::vector<std::optional<std::size_t>> find_parents(const Value& nodes) {
  std::vector<std::optional<std::size_t>> parents(nodes.size());
  for (std::size_t parent = 0; parent < parents.size(); ++parent) {
    for (const Value& reference : nodes.at(parent)["children"].items()) {
      const std::size_t child = reference.index_in(nodes);
      if (parents[child].value_or(parent) != parent) nodes.at(child).fail("has two parents or lies on a cycle");
      parents[child] = parent;
    }
  }
  return parents;
}

// A document with no scenes shows all its nodes.
std::vector<bool> find_scene_roots(const Document& document) {
  const Value nodes = document["nodes"];
  const Value scenes = document["scenes"];
  std::vector<bool> listed(nodes.size(), scenes.size() == 0);
  if (scenes.size() == 0) return listed;
  const Value scene = document["scene"] ? document["scene"].item_of(scenes) : scenes.at(0);
  for (const Value& root : scene["nodes"].items()) listed[root.index_in(nodes)] = true;
  return listed;
}

Value instancing_of(const Value& node) { return node.extension("EXT_mesh_gpu_instancing")["attributes"]; }

}  // namespace

AnimationNode read_node(const Value& node, const std::vector<AnimationTrack>& tracks) {
  AnimationNode own{.visible = is_visible(node), .tracks = tracks};
  if (node["matrix"]) {
    own.matrix = local_transform(node);
    const auto moves = [](const AnimationTrack& track) { return track.property != Property::visibility; };
    // glTF forbids keys for a node with a matrix, but files have them.
    if (std::ranges::any_of(tracks, moves)) decompose(own);
    return own;
  }
  own.translation = node["translation"].numbers(own.translation);
  own.rotation = node["rotation"].numbers(own.rotation);
  own.scale = node["scale"].numbers(own.scale);
  return own;
}

std::vector<PlacedNode> place_nodes(const Document& document) {
  const Value nodes = document["nodes"];
  const auto parents = find_parents(nodes);
  std::vector<bool> in_scene = find_scene_roots(document);
  std::vector<bool> reached(parents.size());
  std::vector<PlacedNode> placed(parents.size());
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < parents.size(); ++i) {
    if (!parents[i]) pending.push_back(i);
  }
  while (!pending.empty()) {
    const std::size_t i = pending.back();
    pending.pop_back();
    if (reached[i]) continue;
    reached[i] = true;
    const Value node = nodes.at(i);
    placed[i].to_world = local_transform(node);
    placed[i].hidden = !is_visible(node);
    if (const auto parent = parents[i]) {
      placed[i].to_world = placed[*parent].to_world * placed[i].to_world;
      in_scene[i] = in_scene[i] || in_scene[*parent];
      placed[i].hidden = placed[i].hidden || placed[*parent].hidden;
      placed[i].parent = *parent;
    }
    placed[i].in_scene = in_scene[i];
    for (const Value& child : node["children"].items()) pending.push_back(child.whole());
  }
  // With one parent each, only a cycle keeps nodes from being reached from a root.
  const auto stray = std::find(reached.begin(), reached.end(), false);
  if (stray != reached.end()) nodes.at(stray - reached.begin()).fail("lies on or under a cycle of nodes");
  return placed;
}

std::uint64_t count_instances(const Document& document, const Value& node) {
  for (const char* name : {"TRANSLATION", "ROTATION", "SCALE"}) {
    if (const Value index = instancing_of(node)[name]) return index.item_of(document["accessors"])["count"].whole();
  }
  return 1;
}

std::vector<Transform> read_instances(const Document& document, const Value& node) {
  const Value attributes = instancing_of(node);
  if (!attributes) return {Transform{}};
  const std::vector<std::uint32_t> selection = all_indices(count_instances(document, node));
  const auto read = [&]<std::size_t Size>(const char* name, const std::array<float, Size>& fallback) {
    const Value index = attributes[name];
    return index ? Accessor(document, index).gather<Size>(selection) : std::vector(selection.size(), fallback);
  };
  const std::vector<Float3> translations = read("TRANSLATION", Float3{});
  const std::vector<Float4> rotations = read("ROTATION", Float4{0, 0, 0, 1});
  const std::vector<Float3> scales = read("SCALE", Float3{1, 1, 1});
  std::vector<Transform> copies(selection.size());
  for (const std::uint32_t i : selection) {
    const auto& [x, y, z, w] = rotations[i];
    copies[i] = compose(widen(translations[i]), {x, y, z, w}, widen(scales[i]));
  }
  return copies;
}

std::vector<Joint> read_joints(const Document& document, const Value& skin) {
  std::vector<Joint> joints;
  for (const Value& joint : skin["joints"].items())
    joints.push_back({static_cast<std::uint32_t>(joint.index_in(document["nodes"]))});
  if (const Value index = skin["inverseBindMatrices"]) {
    const auto inverse_binds = Accessor(document, index).gather<16>(all_indices(joints.size()));
    for (std::size_t i = 0; i < joints.size(); ++i) joints[i].inverse_bind = from_column_major(inverse_binds[i]);
  }
  return joints;
}

std::vector<Transform> pose_joints(const Document& document, const Value& skin, const std::vector<PlacedNode>& nodes) {
  std::vector<Transform> joints;
  for (const auto& [node, inverse_bind] : read_joints(document, skin))
    joints.push_back(skin["inverseBindMatrices"] ? nodes[node].to_world * inverse_bind : nodes[node].to_world);
  return joints;
}

}  // namespace warpath::import::gltf
