// Where a scene's geometry lies in the world.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include <warpath/scene.h>

namespace warpath {

// An axis-aligned box, which starts empty.
struct Extent {
  Double3 lower{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Double3 upper{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void grow(const Double3& point);
  std::array<Double3, 8> corners() const;
};

struct Bounds {
  Double3 lower{}, upper{};
  Double3 center{};
  double radius = 1;          // half the diagonal; 1 for a scene with no size
  std::vector<Double3> hull;  // points whose convex hull holds everything, more closely than the box
};

// Those that a triangle names.
std::vector<Double3> used_vertices(const Mesh& mesh);

// Of an animated scene, over its whole clip.
Bounds bounds_of(const Scene& scene);

// For a ray from zero, in multiples of `direction`. It is negative behind the ray, and NaN or infinite for a miss.
double distance_to_triangle(const Double3& a, const Double3& b, const Double3& c, const Double3& direction);

// Along the unit `direction`, to the nearest triangle. It tests them all, so it suits one ray.
std::optional<double> distance_to_scene(const Scene& scene, const Double3& origin, const Double3& direction);

}  // namespace warpath
