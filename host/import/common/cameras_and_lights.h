// What the cameras and lights of FBX and DAE have in common.
#pragma once

#include <cmath>
#include <numbers>
#include <string>

#include "host/scene/transform.h"

namespace warpath::import {

inline Camera to_world_space(Camera camera, const Transform& to_world) {
  camera.eye = map_point(to_world, camera.eye);
  camera.forward = map_vector(to_world, camera.forward);
  camera.up = map_vector(to_world, camera.up);
  camera.orthographic_height *= length(camera.up);
  return camera;
}

inline Light to_world_space(Light light, const Transform& to_world) {
  set_position(light, map_point(to_world, position_of(light)));
  light.direction = narrow(unit(map_vector(to_world, widen(light.direction))));
  return light;
}

// A camera with no aspect ratio is given 16:9, the default of a render.
inline double half_height_of(double half_width, double& aspect) {
  if (!(aspect > 0 && std::isfinite(aspect))) aspect = 16.0 / 9;
  return half_width / aspect;
}

// From half the height of the view at a distance of 1.
inline double fov_of(double half_height) { return std::atan(half_height) * 360 / std::numbers::pi; }

inline std::string falloff_warning(const std::string& light) {
  return "light \"" + light + "\" falls off with the square of distance, not as the file says";
}

inline std::string light_type_warning(const std::string& light) {
  return "light \"" + light + "\" is not a point, spot or directional light, and is left out";
}

}  // namespace warpath::import
