// A material as pbrt's nearest.
#pragma once

#include "host/export/look.h"

namespace warpath::exporting {

struct PbrtMaterial {
  std::string definitions;  // of its textures, materials and medium
  std::string attributes;   // the statements before a shape
  std::string parameters;   // those of the shape
};

PbrtMaterial pbrt_material(const Look& look);

// A parameter of three numbers, with a space before it. `declaration` is its type and name.
std::string pbrt_triple(std::string_view declaration, const Float3& value);

}  // namespace warpath::exporting
