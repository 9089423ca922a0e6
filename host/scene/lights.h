// What makes a light valid, and how an area light lies.
#pragma once

#include <span>
#include <string>

#include <warpath/scene.h>

namespace warpath {

// Every bounce ray is tested against each of them.
inline constexpr std::size_t max_sized_lights = 64;

// Whether rays can meet it: an area or sphere light, or a sun with an angle whose cone floats can resolve.
inline bool is_sized(const Light& light) {
  return light.kind == Light::Kind::area || light.kind == Light::Kind::sphere ||
         (light.kind == Light::Kind::directional && light.angle >= 1e-4F);
}

// The unit vector along an area light's height.
Double3 height_axis(const Light& light);

// What is wrong with the light, as in "has no direction"; empty if nothing is. It reads only the fields of its kind.
std::string fault_of(const Light& light);

// Throws if a light has a fault, or too many are sized.
void check_lights(std::span<const Light> lights);

}  // namespace warpath
