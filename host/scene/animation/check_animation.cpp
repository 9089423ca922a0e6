#include "host/scene/animation/check_animation.h"

#include <algorithm>

#include "host/scene/animation/pose.h"
#include "host/scene/animation/tracks.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

bool all_finite(const auto& numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
}

void check_deformers(const Mesh& mesh, std::size_t index, std::size_t nodes) {
  const auto require_that = [&](bool holds, std::string_view fault) { require_of(holds, "mesh", index, fault); };
  const auto exists = [&](const Joint& joint) { return joint.node < nodes; };
  require_that(std::ranges::all_of(mesh.joints, exists) && (!mesh.morph_node || *mesh.morph_node < nodes),
               "names a node that does not exist");
  for (const Primitive& primitive : mesh.primitives) {
    const std::size_t count = primitive.positions.size();
    const auto is_valid = [&](const JointWeight& each) {
      return each.joint < mesh.joints.size() && std::isfinite(each.weight);
    };
    require_that(primitive.joint_weights.empty() || (count > 0 && primitive.joint_weights.size() % count == 0),
                 "lacks equally many joint weights for each vertex");
    require_that(std::ranges::all_of(primitive.joint_weights, is_valid),
                 "names a joint that does not exist, or has a weight that is not finite");
    require_that(primitive.morph_targets.empty() || mesh.morph_node,
                 "has morph targets, but no node for their weights");
    for (const MorphTarget& target : primitive.morph_targets) {
      for (const std::size_t size : {target.positions.size(), target.normals.size(), target.tangents.size()})
        require_that(size == 0 || size == count, "has a morph target of another length than its positions");
    }
  }
}

}  // namespace

void check_nodes(const Animation& animation) {
  require_within("the duration of the scene's clip", animation.clip.duration, 0, max_time);
  for (std::size_t i = 0; i < animation.nodes.size(); ++i) {
    const AnimationNode& node = animation.nodes[i];
    require_of(!node.parent || *node.parent < i, "node", i, "does not come after its parent");
    for (const AnimationTrack& track : node.tracks) {
      require_of(has_whole_keys(track), "node", i,
                 "has a track with no keys, the wrong count of values, or no such field");
      require_of(all_finite(track.times) && all_finite(track.values), "node", i, "has a key that is not finite");
      require_of(std::ranges::is_sorted(track.times), "node", i, "has keys that are not in the order of their times");
    }
  }
}

void check_animation(const Scene& scene) {
  if (scene.animation) check_nodes(*scene.animation);
  const std::size_t nodes = scene.animation ? scene.animation->nodes.size() : 0;
  check_attached(scene.instances, "instance", nodes);
  check_attached(scene.lights, "light", nodes);
  check_attached(scene.cameras, "camera", nodes);
  check_attached(scene.materials, "material", nodes);
  for (std::size_t i = 0; i < scene.meshes.size(); ++i) check_deformers(scene.meshes[i], i, nodes);
  for (std::size_t i = 0; scene.animation && i < scene.instances.size(); ++i) {
    const Instance& instance = scene.instances[i];
    require_of(instance.dynamic || !is_animated(scene, instance), "instance", i, "is animated, so it must be dynamic");
  }
}

}  // namespace warpath
