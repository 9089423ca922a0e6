// Binary PLY, with the property names that both peers read.
#pragma once

#include <string>

#include <warpath/scene.h>

namespace warpath::exporting {

// Writes the positions and triangles, and whichever it has of normals, the first coordinates and colours (as RGB).
std::string encode_ply(const Primitive& mesh);

}  // namespace warpath::exporting
