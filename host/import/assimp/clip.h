// One animation of an Assimp scene, whoever has read its keys. Its first nodes are those of Hierarchy::nodes.
#pragma once

#include <span>

#include "host/import/assimp/nodes.h"
#include "host/import/common/clips.h"

namespace warpath::import::assimp {

// What moves the vertices of one of Assimp's meshes, as in Mesh and Primitive.
struct Deformers {
  std::vector<Joint> joints;
  std::vector<JointWeight> joint_weights;
  std::vector<MorphTarget> morph_targets;
  bool mirrored = false;  // the joints turn its triangles over; Clip finds this

  // From the weights of each vertex, which may be unequally many.
  void set_joint_weights(std::span<const std::vector<JointWeight>> by_vertex);
};

// The scene must outlive it.
class Clip {
 public:
  struct Source {
    std::vector<SourceNode> nodes;
    std::map<std::size_t, AnimationTrack> weights;  // of morph targets, by the node that has the meshes
    std::map<const aiMesh*, Deformers> deformers;   // of the meshes that have any
  };

  Clip(const AnimationClip& clip, Source source);

  bool moves(std::size_t node) const { return builder_.moves(node); }
  std::uint32_t node_for(std::size_t node) { return builder_.node_for(node); }

  bool is_rigid(const aiMesh& mesh) const { return !deformers_.contains(&mesh); }
  bool is_skinned(const aiMesh& mesh) const { return !deformers_of(mesh).joints.empty(); }

  // Whether a joint of the mesh moves, or the node has keys for its morph targets.
  bool deforms(std::size_t node, const aiMesh& mesh) const;

  // Appends a part's joints to the mesh, and gives it its node of weights. Returns what the part's primitive needs.
  Deformers rig(Mesh& mesh, std::size_t node, const aiMesh& part);

  // `object` is a camera or a light in the node's space. Returns it attached, or in world space if the node is still.
  template <typename Object>
  Object place(const Object& object, const Object& in_world, std::size_t node) {
    if (!moves(node)) return in_world;
    Object attached = object;
    if constexpr (std::is_same_v<Object, Camera>) attached.orthographic_height = in_world.orthographic_height;
    attached.node = node_for(node);
    return attached;
  }

  Animation finish() { return builder_.finish(); }

 private:
  const Deformers& deformers_of(const aiMesh& mesh) const;

  AnimationBuilder builder_;
  std::map<std::size_t, AnimationTrack> weights_;
  std::map<const aiMesh*, Deformers> deformers_;
  std::uint64_t rigged_ = 0;  // the joint weights and morph offsets that rig() has returned
};

}  // namespace warpath::import::assimp
