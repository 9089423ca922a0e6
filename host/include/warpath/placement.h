// Where a scene lies, and moving it as a whole.
#pragma once

#include <warpath/scene.h>

namespace warpath {

struct BoundingBox {
  Double3 low{0, 0, 0};
  Double3 high{0, 0, 0};
};

// The least box in world space that holds every instance's triangles; all zero if there are none. Throws if an index of
// the scene is out of range. Of an animated scene, it holds them at many instants of the clip.
BoundingBox bounding_box(const Scene& scene);

// Takes a point p to p x scale + offset.
struct Normalization {
  double scale = 1;
  Double3 offset{0, 0, 0};
};

// Centres the bounding box on zero and scales its longest side to 1. Cameras, lights and absorption follow, so a file's
// camera sees the same picture. A scene with no size is only moved.
Normalization normalize_scene(Scene& scene);

}  // namespace warpath
