// Writing a scene's meshes as PLY. Both peers take a triangle's front from its shading normals, so these are aligned.
//
// Meshes that repeat stay instances. The others are baked into world space, as are emitters, which neither peer can
// instance.
#pragma once

#include "host/export/export_material.h"

namespace warpath::exporting {

struct Shape {
  std::string file;
  MaterialVariant variant;
  bool smooth = false;  // the file has normals
};

struct Group {
  std::string id;
  std::vector<Shape> shapes;
  std::vector<Transform> placements;
};

struct Geometry {
  std::vector<Shape> shapes;  // in world space
  std::vector<Group> groups;
  std::map<MaterialVariant, ExportMaterial> materials;  // of all the shapes
};

Geometry write_geometry(const Scene& scene, ExportFolder& folder);

}  // namespace warpath::exporting
