// Corrects what Assimp leaves out of an FBX scene: visibility, levels of detail, `InheritType`, blend shapes, the bind
// matrices of skins, and double precision.
//
// A transform or a mesh that Assimp has right is left as it is, since checkpoints store a hash of its floats.
#pragma once

#include "host/import/assimp/nodes.h"
#include "host/import/fbx/placement.h"
#include "host/import/warnings.h"

namespace warpath::import::fbx {

// The models that could be matched with Assimp's nodes.
struct ModelTree {
  struct Model {
    const Object* object;
    std::optional<std::size_t> parent;  // an earlier one
    std::size_t node;                   // in Hierarchy::nodes
  };

  Placement root;
  std::vector<Model> models;
};

// `source` is Assimp's reading of the document, and `hierarchy` is of `source`.
ModelTree apply_pose(const Document& document, const aiScene& source, assimp::Hierarchy& hierarchy, Warnings& warnings);

}  // namespace warpath::import::fbx
