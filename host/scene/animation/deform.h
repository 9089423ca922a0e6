// Morphing and skinning on the host, in double precision. host/backend/motion does the same on a device, for rendering.
#pragma once

#include "host/scene/animation/pose.h"

namespace warpath {

// In the mesh's space. A position that would not be finite is zero.
Double3 deformed_position(const Primitive& primitive, const MeshPose& pose, std::size_t vertex);

// Leaves a mesh with no joints and no morph targets.
void deform(Mesh& mesh, const MeshPose& pose);

// Deforms the scene's meshes and places its instances, and removes those that are hidden.
void pose_geometry(Scene& scene, const Pose& pose);

}  // namespace warpath
