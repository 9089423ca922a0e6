// Posing an animated scene on the host. Rendering needs none of this: Context::render() poses a scene on the device.
#pragma once

#include <warpath/scene.h>

namespace warpath {

// The still scene that `scene` shows at `time` seconds, in world space and with no nodes. Instances and lights that are
// hidden then are left out. A scene with no animation is returned as it is. Throws if an index is out of range.
Scene scene_at(Scene scene, double time);

// One of an animated scene's cameras at that time, in world space and with no node.
Camera camera_at(const Animation& animation, const Camera& camera, double time);

}  // namespace warpath
