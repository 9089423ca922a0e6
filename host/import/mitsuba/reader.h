// Reads the XML scenes of Mitsuba 3, and of the versions before it.
#pragma once

#include <filesystem>

#include <warpath/scene_file.h>

#include "host/import/load_context.h"

namespace warpath::import::mitsuba {

// Of an XML file: true unless its root element is another format's. Assimp would guess the format of a damaged scene
// from its words, and never returns from one that holds "$filename".
bool is_scene(const std::filesystem::path& file);

// The scene is not yet repaired. Errors do not name the file.
SceneFile read(const std::filesystem::path& file, LoadContext& context);

}  // namespace warpath::import::mitsuba
