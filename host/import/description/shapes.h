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

// Corners share a vertex if they have the same indices, so an edge whose vertices the file repeats stays sharp.
Geometry obj_mesh(const std::filesystem::path& file, Warnings& warnings);

}  // namespace warpath::import
