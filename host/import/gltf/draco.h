// A primitive under KHR_draco_mesh_compression.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/import/gltf/accessor.h"
#include "host/import/vertices.h"

namespace draco {
class Mesh;
}

namespace warpath::import::gltf {

class DracoMesh {
 public:
  // `compression` is the extension's object.
  DracoMesh(const Document& document, Value compression);

  std::vector<Triangle> triangles() const;
  bool has(const std::string& attribute) const { return static_cast<bool>(compression_["attributes"][attribute]); }

  // The attribute's elements, packed as `layout` says.
  std::string bytes(const std::string& attribute, const Accessor::Layout& layout) const;

 private:
  Value compression_;
  std::shared_ptr<const draco::Mesh> mesh_;
};

}  // namespace warpath::import::gltf
