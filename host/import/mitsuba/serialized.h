// Mitsuba's .serialized meshes, of versions 3 and 4: zlib streams one after another, and then a table of their offsets.
#pragma once

#include <string_view>

#include <warpath/scene.h>

namespace warpath::import::mitsuba {

struct SerializedMesh {
  Primitive mesh;
  bool is_flat = false;  // the file asks for flat shading, whatever normals it has
};

SerializedMesh read_serialized(std::string_view bytes, std::uint32_t index);

}  // namespace warpath::import::mitsuba
