// What the animation curves of FBX and DAE have in common. Both are sampled into tracks with linear keys.
#pragma once

#include <array>
#include <cmath>

namespace warpath::import {

// In seconds. Keys that are at most a frame apart have been baked. A longer gap is filled with samples.
constexpr double baked_gap = 1 / 23.0;
constexpr double fill_gap = 1 / 120.0;

// The lengths of a segment's two tangents, as shares of its time.
using TangentWeights = std::array<double, 2>;
constexpr TangentWeights even_weights{1.0 / 3, 1.0 / 3};

inline double bezier(const std::array<double, 4>& points, double u) {
  const double v = 1 - u;
  return v * v * (points[0] * v + 3 * points[1] * u) + u * u * (3 * points[2] * v + points[3] * u);
}

// The value of a cubic Bézier segment once `share` of its time has passed.
inline double bezier_at(const std::array<double, 4>& values, const TangentWeights& weights, double share) {
  if (weights == even_weights) return bezier(values, share);
  constexpr int halvings = 32;
  double u = 0.5;
  for (int i = 2; i <= halvings; ++i)
    u += std::ldexp(bezier({0, weights[0], 1 - weights[1], 1}, u) < share ? 1.0 : -1.0, -i);
  return bezier(values, u);
}

}  // namespace warpath::import
