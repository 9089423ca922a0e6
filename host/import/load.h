// Loading a scene for a command that writes files, and so must know which ones it read.
#pragma once

#include <filesystem>
#include <vector>

#include <warpath/scene_file.h>

namespace warpath {

// As the public load_scene_file(). It adds the model, and each buffer, library and texture that was read, to
// `files_read`.
SceneFile load_scene_file(const std::filesystem::path& file, const LoadOptions& options,
                          std::vector<std::filesystem::path>& files_read);

}  // namespace warpath
