// Loading a scene for a command that writes files, and so must know which ones it read.
#pragma once

#include <filesystem>
#include <vector>

#include <warpath/scene.h>

namespace warpath {

// As the public load_scene(). It adds the model, and each buffer, library and texture that was read, to `files_read`.
Scene load_scene(const std::filesystem::path& file, const LoadOptions& options,
                 std::vector<std::filesystem::path>& files_read);

}  // namespace warpath
