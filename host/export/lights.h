// The scene's lights as both peers can state them.
#pragma once

#include "host/export/export_folder.h"

namespace warpath::exporting {

// A sphere light is written as a diffuse sphere that emits.
struct ExportLight : Light {
  Float3 reflectance{};
};

// Scaled, and relative to Scene::origin. Black lights are left out, and so are area lights, with a warning.
std::vector<ExportLight> lights_of(const Scene& scene, float scale, ExportFolder& output);

}  // namespace warpath::exporting
