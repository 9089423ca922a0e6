// The statements of an OBJ file, parsed and checked.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <warpath/scene.h>

#include "host/import/warnings.h"

namespace warpath::import::obj {

// Indices count from 1, and are 0 where the corner has no such attribute. All are in range.
struct Corner {
  std::uint32_t position;
  std::uint32_t uv;
  std::uint32_t normal;
};

// All the faces of one material, wherever they stand in the file.
struct FaceGroup {
  std::string material;  // empty for faces before any `usemtl`
  std::vector<Corner> corners;
  std::vector<std::uint32_t> face_sizes;
  std::vector<std::uint32_t> smoothing_groups;  // for each face up to the last that has one; 0 is none
};

struct ObjFile {
  std::vector<Double3> positions;
  std::vector<Float4> colors;  // sRGB or `no_color`; none, or one for each position
  std::vector<Float2> uvs;     // from the bottom left
  std::vector<Float3> normals;
  std::vector<FaceGroup> groups;       // in the order of each material's first `usemtl`; none is empty
  std::vector<std::string> libraries;  // what follows each `mtllib`
};

ObjFile parse_obj(std::string_view text, Warnings& warnings);

// The float that stands for a number of the file. It is at times not the nearest, by a unit or two in the last place:
// checkpoints store a hash of the floats that version 0.1 got from Assimp's number parser, so they must not change.
float to_float(double number);

}  // namespace warpath::import::obj
