// The node hierarchy of an Assimp scene.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <assimp/scene.h>

#include <warpath/scene.h>

namespace warpath::import::assimp {

struct PlacedNode {
  const aiNode* node;
  Transform to_world;
};

struct Hierarchy {
  explicit Hierarchy(const aiScene& scene);

  std::vector<PlacedNode> nodes;                           // each after its children, as Assimp lists lights
  std::map<std::string, std::vector<PlacedNode>> by_name;  // names can repeat
};

Transform transform_of(const aiMatrix4x4& matrix);

}  // namespace warpath::import::assimp
