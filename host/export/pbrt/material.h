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

}  // namespace warpath::exporting
