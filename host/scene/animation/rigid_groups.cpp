#include "host/scene/animation/rigid_groups.h"

#include <algorithm>
#include <span>

#include "host/scene/animation/pose.h"
#include "host/scene/animation/tracks.h"

namespace warpath {
namespace {

// Exporters that bake an animation also write keys for the nodes that stay.
bool moves_its_node(const AnimationTrack& track) {
  if (track.property > Property::scale) return false;
  if (track.interpolation == AnimationTrack::Interpolation::cubic) return true;
  const std::span values(track.values);
  return !std::ranges::equal(values.subspan(key_size(track)), values.first(values.size() - key_size(track)));
}

}  // namespace

std::vector<std::size_t> rigid_groups(const Scene& scene) {
  const std::vector<AnimationNode>& nodes = scene.animation->nodes;
  std::vector<std::size_t> of_nodes(nodes.size());
  std::size_t last = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::size_t of_parent = nodes[i].parent ? of_nodes[*nodes[i].parent] : 0;
    of_nodes[i] = std::ranges::any_of(nodes[i].tracks, moves_its_node) ? ++last : of_parent;
  }
  std::vector<std::size_t> groups;
  groups.reserve(scene.instances.size());
  for (const Instance& instance : scene.instances) {
    const std::size_t of_node = instance.node ? of_nodes[*instance.node] : 0;
    groups.push_back(deforms(scene.meshes[instance.mesh]) ? ++last : of_node);
  }
  return groups;
}

}  // namespace warpath
