// More triangles for the part of a large sphere, such as a ground or a wall, that lies near the camera.
#pragma once

#include <warpath/scene.h>

namespace warpath::import {

// `mesh` lies on the unit sphere, and `eye` is in its space. Halves edges until each sags by at most 0.01% of
// its distance from the eye. Whether an edge is halved depends on its ends alone, so no cracks open.
void refine_sphere(Primitive& mesh, const Double3& eye);

}  // namespace warpath::import
