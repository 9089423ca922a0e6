// Where a scene's geometry lies in the world.
#pragma once

#include <optional>
#include <vector>

#include <warpath/scene.h>

namespace warpath {

struct Bounds {
  Double3 lower{}, upper{};
  Double3 center{};
  double radius = 1;          // half the diagonal; 1 for a scene with no size
  std::vector<Double3> hull;  // points whose convex hull holds everything, more closely than the box
};

Bounds bounds_of(const Scene& scene);

// Along the unit `direction`, to the nearest triangle. It tests them all, so it suits one ray.
std::optional<double> distance_to_scene(const Scene& scene, const Double3& origin, const Double3& direction);

}  // namespace warpath
