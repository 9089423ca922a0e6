// Reads the XML scenes of Mitsuba 3, and of the versions before it.
#pragma once

#include <filesystem>

#include <warpath/scene_file.h>

#include "host/import/load_context.h"

namespace warpath::import::mitsuba {

// Of an XML file, by its root element.
bool is_scene(const std::filesystem::path& file);

// The scene is not yet repaired. Errors do not name the file.
SceneFile read(const std::filesystem::path& file, LoadContext& context);

}  // namespace warpath::import::mitsuba
