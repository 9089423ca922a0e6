// Staging a scene for a command that writes files, and so must know which ones it read.
#pragma once

#include <filesystem>
#include <vector>

#include <warpath/request.h>

namespace warpath {

// As the public load_staged(). It adds the model, the files that it names, and the sky to `files_read`.
StagedScene load_staged(const SceneRequest& request, std::vector<std::filesystem::path>& files_read);

}  // namespace warpath
