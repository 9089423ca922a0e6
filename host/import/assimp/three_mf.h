// The colours and texture coordinates on a 3MF's triangles. Assimp keeps one material for each object, and writes the
// values of corners to vertices that several triangles share. So such objects are read here, and replace Assimp's.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <assimp/scene.h>

#include "host/import/common/polygon_mesh.h"

namespace warpath::import::assimp {

class PaintedObjects {
 public:
  // Throws if a property's index is out of range, which Assimp does not check. Other damage is left for Assimp to
  // report.
  PaintedObjects(std::string_view archive, LoadContext& context);

  // Keeps the materials of the meshes that will be replaced from being read.
  void detach_materials(const aiScene& source) const;

  // Replaces the primitives of the meshes, which Assimp names by their objects' ids.
  void replace_in(Scene& scene) &&;

 private:
  Warnings& warnings_;
  BitmapQueue bitmaps_;
  Model model_;
  std::map<std::string, std::vector<std::size_t>> parts_;  // by object id, indices into the model's parts
};

}  // namespace warpath::import::assimp
