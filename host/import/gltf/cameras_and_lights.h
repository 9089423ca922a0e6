// The cameras and KHR_lights_punctual lights on a glTF document's shown nodes, in world space.
#pragma once

#include <vector>

#include <warpath/scene.h>

#include "host/import/gltf/nodes.h"

namespace warpath::import::gltf {

// In the order of the document's cameras. A camera on several nodes is listed for each, under the node's name.
std::vector<Camera> read_cameras(const Document& document, const std::vector<PlacedNode>& nodes);

std::vector<Light> read_lights(const Document& document, const std::vector<PlacedNode>& nodes);

}  // namespace warpath::import::gltf
