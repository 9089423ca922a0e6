#include "host/import/assimp/nodes.h"

#include "host/import/limits.h"
#include "host/scene/transform.h"

namespace warpath::import::assimp {
namespace {

void walk(const aiNode& node, const Transform& parent, std::uint64_t level, std::vector<PlacedNode>& nodes) {
  depth_limit.check(level);
  const Transform to_world = parent * transform_of(node.mTransformation);
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
    if (child != nullptr) walk(*child, to_world, level + 1, nodes);
  }
  nodes.push_back({&node, to_world});
  node_limit.check(nodes.size());
}

}  // namespace

Transform transform_of(const aiMatrix4x4& matrix) {
  Transform map;
  for (unsigned row = 0; row < 3; ++row) std::copy_n(matrix[row], 4, map.rows[row].begin());
  return map;
}

std::vector<const aiMesh*> meshes_of(const aiScene& scene, const aiNode& node) {
  std::vector<const aiMesh*> meshes;
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    if (index >= scene.mNumMeshes) throw Error("a node uses a mesh that does not exist; export the model again");
    meshes.push_back(scene.mMeshes[index]);
  }
  return meshes;
}

Hierarchy::Hierarchy(const aiScene& scene) {
  walk(*scene.mRootNode, {}, 1, nodes);
  for (std::size_t i = 0; i < nodes.size(); ++i) by_name_[nodes[i].node->mName.C_Str()].push_back(i);
}

std::span<const std::size_t> Hierarchy::named(const std::string& name) const {
  const auto entry = by_name_.find(name);
  return entry != by_name_.end() ? entry->second : std::span<const std::size_t>();
}

const PosedMesh* Hierarchy::find_pose(const aiMesh& mesh) const {
  const auto entry = poses.find(&mesh);
  return entry != poses.end() && !entry->second.positions.empty() ? &entry->second : nullptr;
}

}  // namespace warpath::import::assimp
