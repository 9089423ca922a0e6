// Reads PLY files, text or binary.
#pragma once

#include <filesystem>

#include <warpath/scene.h>

#include "host/import/common/polygon_mesh.h"
#include "host/import/load_context.h"

namespace warpath::import::ply {

// The scene is not yet repaired. Errors do not name the file.
Scene read(const std::filesystem::path& file, LoadContext& context);

// The geometry alone, as one part, for a scene that gives it a material of its own. Its colours are linear, and hold
// the attribute that Mitsuba names so: "face_weight" is the faces' weight_0, and "vertex_color" the vertices' red,
// green and blue, or color_0 to color_2. It has none if the name is empty, or the file lacks it.
Model read_polygons(std::string_view bytes, std::string_view attribute, Warnings& warnings);

}  // namespace warpath::import::ply
