// A scene's meshes as PLY files that mean the same in a peer, where shading normals decide which side is the front.
//
// Meshes that repeat stay instances. The others, and emitters, which neither peer can instance, go to world space.
#pragma once

#include "host/export/look.h"

namespace warpath::exporting {

struct Shape {
  std::string file;
  Variant variant;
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
  std::map<Variant, Look> looks;  // of all the shapes
};

Geometry write_geometry(const Scene& scene, Destination& destination);

}  // namespace warpath::exporting
