// Reads Wavefront OBJ files with their MTL libraries.
#pragma once

#include <filesystem>

#include <warpath/scene.h>

#include "host/import/common/polygon_mesh.h"
#include "host/import/load_context.h"

namespace warpath::import::obj {

// The scene is not yet repaired. Errors do not name the file.
Scene read(const std::filesystem::path& file, LoadContext& context);

// The geometry alone, as one part and without smoothing groups, for a scene that gives it a material of its own.
Model read_polygons(std::string_view text, Warnings& warnings);

}  // namespace warpath::import::obj
