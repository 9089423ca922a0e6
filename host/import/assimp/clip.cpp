#include "host/import/assimp/clip.h"

#include <algorithm>

#include "host/import/limits.h"
#include "host/scene/transform.h"

namespace warpath::import::assimp {

void Deformers::set_joint_weights(std::span<const std::vector<JointWeight>> by_vertex) {
  std::size_t most = 0;
  for (const std::vector<JointWeight>& own : by_vertex) most = std::max(most, own.size());
  deformer_limit.check(most * by_vertex.size());
  joint_weights.assign(most * by_vertex.size(), {});
  for (std::size_t vertex = 0; vertex < by_vertex.size(); ++vertex)
    std::ranges::copy(by_vertex[vertex], std::span(joint_weights).subspan(vertex * most).begin());
}

Clip::Clip(const AnimationClip& clip, Source source)
    : builder_(clip, source.nodes), weights_(std::move(source.weights)), deformers_(std::move(source.deformers)) {
  const auto mirrors = [&](const Joint& joint) {
    return determinant(source.nodes[joint.node].to_world * joint.inverse_bind) < 0;
  };
  for (auto& [mesh, own] : deformers_) own.mirrored = !own.joints.empty() && std::ranges::all_of(own.joints, mirrors);
}

const Deformers& Clip::deformers_of(const aiMesh& mesh) const {
  static const Deformers none;
  const auto found = deformers_.find(&mesh);
  return found == deformers_.end() ? none : found->second;
}

bool Clip::deforms(std::size_t node, const aiMesh& mesh) const {
  return weights_.contains(node) ||
         std::ranges::any_of(deformers_of(mesh).joints, [&](const Joint& joint) { return moves(joint.node); });
}

Deformers Clip::rig(Mesh& mesh, std::size_t node, const aiMesh& part) {
  Deformers own = deformers_of(part);
  deformer_limit.check(rigged_ += own.joint_weights.size() + own.morph_targets.size() * part.mNumVertices);
  for (JointWeight& each : own.joint_weights) each.joint += static_cast<std::uint32_t>(mesh.joints.size());
  for (const Joint& joint : own.joints) mesh.joints.push_back({node_for(joint.node), joint.inverse_bind});
  if (!own.morph_targets.empty() && !mesh.morph_node) {
    const auto found = weights_.find(node);
    mesh.morph_node =
        builder_.add(found == weights_.end() ? AnimationNode{} : AnimationNode{.tracks = {found->second}});
  }
  return own;
}

}  // namespace warpath::import::assimp
