// The cameras and KHR_lights_punctual lights of a glTF document's default scene. They are in world space, unless the
// clip changes them.
#pragma once

#include <vector>

#include <warpath/scene.h>

#include "host/import/gltf/animation.h"

namespace warpath::import::gltf {

// In the order of the document's cameras. A camera on several nodes is listed for each, under the node's name.
// KHR_node_visibility hides lights, but not cameras.
std::vector<Camera> read_cameras(const Document& document, const std::vector<PlacedNode>& nodes,
                                 std::optional<Clip>& clip, Warnings& warnings);

std::vector<Light> read_lights(const Document& document, const std::vector<PlacedNode>& nodes,
                               std::optional<Clip>& clip);

}  // namespace warpath::import::gltf
