// Edits and measures of a mesh, by the conventions of pbrt and Mitsuba.
#pragma once

#include <warpath/scene.h>

namespace warpath::import {

void flip_v(Primitive& mesh);

// Means of the normals of the faces around each vertex, weighted by their angles.
void add_smooth_normals(Primitive& mesh);

// Gives each corner a vertex of its own.
void split_corners(Primitive& mesh);

// Both programs take a triangle's front from its normals, if it has any.
void wind_by_normals(Primitive& mesh);

// Along u. After `map`, the bitangent is cross(normal, tangent) even where the image is mirrored, as in both programs.
void add_right_handed_tangents(Primitive& mesh, const Transform& map);

double surface_area(const Primitive& mesh, const Transform& map);

// The mean lengths that one unit of u and of v take.
std::array<double, 2> uv_lengths(const Primitive& mesh, const Transform& map);

}  // namespace warpath::import
