// A PLY file, checked against its header and written again as little-endian binary.
//
// Given the file itself, Assimp allocates whatever the header claims, and makes up what a truncated file lacks.
#pragma once

#include <string>
#include <string_view>

#include "host/import/warnings.h"

namespace warpath::import {

struct PlainPly {
  std::string bytes;    // vertices and polygons only, with float attributes under their usual names
  std::string texture;  // from MeshLab's "comment TextureFile"
};

PlainPly make_plain_ply(std::string_view bytes, Warnings& warnings);

}  // namespace warpath::import
