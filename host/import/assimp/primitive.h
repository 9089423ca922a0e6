// One of Assimp's meshes as a Primitive.
#pragma once

#include <assimp/mesh.h>

#include <warpath/scene.h>

#include "host/import/assimp/nodes.h"

namespace warpath::import::assimp {

// Points and lines are left out, and equal vertices joined. A mesh with bones comes out posed, in world space.
// Colours are taken as sRGB. The material is the caller's to set.
Primitive read_primitive(const aiMesh& mesh, const Hierarchy& hierarchy, bool with_colors);

}  // namespace warpath::import::assimp
