// One of Assimp's meshes as a Primitive.
#pragma once

#include <assimp/mesh.h>

#include <warpath/scene.h>

#include "host/import/assimp/clip.h"
#include "host/import/vertices.h"

namespace warpath::import::assimp {

// The first set of vertex colours as the file stores them, without alpha. Empty if there is none.
std::vector<Float4> read_colors(const aiMesh& mesh);

// For each vertex, by the bones that Assimp has read.
std::vector<JointBlend> blend_joints(const aiMesh& mesh, const Hierarchy& hierarchy);

// Points and lines are left out, and equal vertices joined. A mesh with bones comes out posed, in world space,
// unless it is given `deformers` to keep. Colours are taken as sRGB. The material is the caller's to set.
Primitive read_primitive(const aiMesh& mesh, const Hierarchy& hierarchy, bool with_colors,
                         std::optional<Deformers> deformers);

}  // namespace warpath::import::assimp
