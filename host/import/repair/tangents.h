// Tangents for a primitive that has none, after Mikkelsen ("Simulation of Wrinkled Surfaces Revisited", 2008).
//
// Each triangle's direction of increasing u is projected onto the tangent plane and averaged, by corner angle, over the
// corners that agree in position, normal, UV and handedness. Vertices are split where their corners disagree.
#pragma once

#include <warpath/scene.h>

namespace warpath::import {

// The tangents follow the image of `texture`, through its UV set and transform. Where those give no direction, any
// tangent perpendicular to the normal is taken. The geometry must have been repaired.
void generate_tangents(Primitive& primitive, const Texture& texture);

}  // namespace warpath::import
