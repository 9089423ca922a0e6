// The readers behind load_poses(). Their errors name the file, and the frame or the line.
#pragma once

#include <warpath/cameras.h>

namespace warpath {

// As NeRF, Instant NGP and nerfstudio write it.
std::vector<Camera> read_transforms_json(const std::filesystem::path& file,
                                         std::optional<std::array<std::uint32_t, 2>> size);

// The folder holds cameras.txt and images.txt.
std::vector<Camera> read_colmap_text(const std::filesystem::path& folder);

}  // namespace warpath
