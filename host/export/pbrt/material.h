// Converting a material to the closest pbrt material.
#pragma once

#include "host/export/export_material.h"

namespace warpath::exporting {

struct PbrtMaterial {
  std::string definitions;  // of its textures, materials and medium
  std::string attributes;   // the statements before a shape
  std::string parameters;   // those of the shape
};

PbrtMaterial pbrt_material(const ExportMaterial& material);

// A parameter of three numbers, with a space before it. `declaration` is its type and name.
std::string pbrt_triple(std::string_view declaration, const Float3& value);

}  // namespace warpath::exporting
