// Writing a scene for another renderer, so that its picture or its speed can be compared with warpath's.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <warpath/settings.h>

namespace warpath {

enum class Peer {
  mitsuba,  // Mitsuba 3
  pbrt,     // pbrt-v4
};

struct Exported {
  std::filesystem::path file;         // scene.xml or scene.pbrt in the folder
  std::vector<std::string> warnings;  // what the peer cannot state exactly, a line each
};

// Makes `folder` if it is missing. Meshes and textures go in folders below it, named by their contents, and the scene's
// file is written last: a failure leaves an earlier export whole.
Exported export_scene(const Scene& scene, const Lighting& lighting, const Settings& settings, std::uint64_t samples,
                      Peer peer, const std::filesystem::path& folder);

}  // namespace warpath
