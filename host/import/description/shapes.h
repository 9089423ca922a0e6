// The triangles of pbrt's and Mitsuba's shapes, in their own space. Texture coordinates start at the top left.
#pragma once

#include <filesystem>
#include <functional>

#include "host/import/common/polygon_mesh.h"

namespace warpath::import {

// Triangles that are made once the whole scene is known, in parallel with others.
struct Geometry {
  std::string key;  // shapes with the same one have the same triangles; empty if they are shared with none
  std::function<Primitive(std::uint32_t segments)> make;  // called once, with the segments of a full circle
  bool is_curved = false;
};

// Both lie around zero, reach to 1 along each axis, and have Mitsuba's coordinates. The rectangle faces +Z.
Geometry rectangle();
Geometry cube();

// Surfaces around the Z axis, with a radius of 1, over `turn` of the full circle from +X towards +Y. u runs around it.
// v runs down the sphere, outwards on the disk, which faces +Z, and from `first_z` to `last_z` on the cylinder.
Geometry sphere(double lowest_z = -1, double highest_z = 1, double turn = 1);
Geometry disk(double inner_radius = 0, double turn = 1);
Geometry cylinder(double first_z, double last_z, double turn = 1);

// The same, changed by `edit`, which `edit_key` tells apart from other edits.
Geometry edited(Geometry geometry, const std::string& edit_key, std::function<void(Primitive&)> edit);

// A file may be packed by gzip, and its v is taken to start at the bottom. The colours are linear, and hold the
// `attribute` that ply::read_polygons() describes.
Geometry ply_mesh(const std::filesystem::path& file, const std::string& attribute, Warnings& warnings);
Geometry obj_mesh(const std::filesystem::path& file, Warnings& warnings);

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

Transform scaling_by(const Double3& factors);

// Anticlockwise, seen from the tip of the axis. One that is not of unit length also shears, as it does in Mitsuba 3.
Transform rotation_by(double degrees, const Double3& axis);

// Takes +Z towards the target and +Y towards `up`, without mirroring. Nothing if the two are parallel.
std::optional<Transform> looking_at(const Double3& eye, const Double3& target, const Double3& up);

// A rotation that takes +Z to the unit axis (Duff et al., "Building an Orthonormal Basis, Revisited", 2017).
Transform frame_around(const Double3& axis);

// Not finite if there is none.
Transform inverse(const Transform& map);

}  // namespace warpath::import
