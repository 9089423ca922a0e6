// What the program prints about renders, scenes and images. docs/command-line.md lists the JSON keys.
#pragma once

#include <cstdint>
#include <string>

#include <warpath/request.h>

namespace warpath {

struct SceneStatistics {
  std::uint64_t triangles = 0;            // stored: a mesh counts once if it has any instance
  std::uint64_t instanced_triangles = 0;  // a mesh counts once for each instance
  std::uint64_t emissive_triangles = 0;   // among the instanced
};

SceneStatistics statistics_of(const Scene& scene);

// Each is one JSON object: that of `info` for a scene or an image, and that of `render`. Bytes that are not UTF-8 are
// replaced.
std::string scene_json(const Scene& scene);
std::string image_json(const Image& image);
std::string render_json(const RenderResult& result);  // empty if a render of one view wrote nothing

// The files, size, samples, device and speed of a view, in one line.
std::string summary_of(const ViewResult& view);

}  // namespace warpath
