// The geometry of OBJ, PLY, STL and OFF files as it is read, and its conversion to a Scene.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <warpath/scene.h>

#include "host/import/common/material.h"
#include "host/import/common/vertex_colors.h"
#include "host/import/textures/bitmap_queue.h"

namespace warpath::import {

// Polygons of one material. Each has three corners or more, and may be concave.
struct PolygonMesh {
  Primitive vertices;                     // without triangles; the colours are sRGB, or `no_color`
  std::vector<std::uint32_t> corners;     // the vertex indices of each polygon in turn
  std::vector<std::uint32_t> face_sizes;  // the number of corners of each polygon
  ImportedMaterial material;
};

struct Model {
  std::string name;
  std::vector<PolygonMesh> parts;
  Double3 origin{};  // to which the positions are relative; see local_origin.h
};

// A scene with one instance of one mesh, which has a primitive and a material for each part. Polygons are
// triangulated, equal vertices are joined, and the queued bitmaps are decoded.
Scene build_scene(Model model, BitmapQueue& bitmaps, Warnings& warnings);

}  // namespace warpath::import
