// What the cameras and lights of FBX and DAE have in common.
#pragma once

#include <cmath>
#include <numbers>
#include <string>

namespace warpath::import {

// A width says nothing without an aspect, so a camera that has none is given a render's usual one.
inline double half_height_of(double half_width, double& aspect) {
  if (!(aspect > 0 && std::isfinite(aspect))) aspect = 16.0 / 9;
  return half_width / aspect;
}

// From half the height of the view at a distance of 1.
inline double fov_of(double half_height) { return std::atan(half_height) * 360 / std::numbers::pi; }

inline std::string other_falloff(const std::string& light) {
  return "light \"" + light + "\" falls off with the square of distance, not as the file says";
}

inline std::string unknown_light(const std::string& light) {
  return "light \"" + light + "\" is not a point, spot or directional light, and is left out";
}

}  // namespace warpath::import
