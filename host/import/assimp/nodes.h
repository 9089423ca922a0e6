// The node hierarchy of an Assimp scene.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include <assimp/scene.h>

#include <warpath/scene.h>

namespace warpath::import::assimp {

struct PlacedNode {
  const aiNode* node;
  Transform to_world;
  bool hidden = false;  // its meshes and its light are left out
};

// Vertices that take the place of a mesh's own, with its skin and morph targets applied.
struct PosedMesh {
  std::vector<Float3> positions, normals;  // none, if its own are right
  bool mirrored = false;                   // its triangles must be turned over
};

class Hierarchy {
 public:
  explicit Hierarchy(const aiScene& scene);

  // Indices into `nodes`; names can repeat.
  std::span<const std::size_t> named(const std::string& name) const;

  // Null unless the mesh has new vertices. They are in the space of its node, even if it has bones.
  const PosedMesh* find_pose(const aiMesh& mesh) const;

  std::vector<PlacedNode> nodes;             // each after its children, as Assimp lists lights
  std::map<const aiMesh*, PosedMesh> poses;  // of the meshes that a format's reader has posed itself

 private:
  std::map<std::string, std::vector<std::size_t>> by_name_;
};

inline Double3 vector_of(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }

Transform transform_of(const aiMatrix4x4& matrix);

// Throws if one does not exist.
std::vector<const aiMesh*> meshes_of(const aiScene& scene, const aiNode& node);

}  // namespace warpath::import::assimp
