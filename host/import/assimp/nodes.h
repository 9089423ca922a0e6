// The node hierarchy of an Assimp scene, and the cameras and lights on it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <assimp/scene.h>

#include <warpath/scene.h>

#include "host/import/text/collada.h"
#include "host/import/warnings.h"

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

void add_fbx_cameras_and_lights(const aiScene& source, const Hierarchy& hierarchy, Scene& scene, Warnings& warnings);
void add_collada_cameras_and_lights(const PlainCollada& source, const Hierarchy& hierarchy, Scene& scene);

}  // namespace warpath::import::assimp
