#include "host/scene/lights.h"

#include <numbers>

#include "host/scene/require_of.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath {

Double3 height_axis(const Light& light) {
  const Double3 axis = unit(widen(light.direction));
  for (const Double3& up : {unit(widen(light.up)), Double3{0, 0, -1}}) {
    if (length(cross(up, axis)) > 1e-6) return unit_across(up, axis);
  }
  return unit_across({0, 1, 0}, axis);
}

std::string fault_of(const Light& light) {
  using Kind = Light::Kind;
  if (!is_finite(light.intensity)) return "has an intensity that is not finite";
  if (light.kind != Kind::directional && !is_finite(position_of(light))) return "has a position that is not finite";
  if (light.kind == Kind::sphere)
    return light.radius >= 1e-12F && light.radius <= 1e12F ? "" : "has a radius that is not from 1e-12 to 1e12";
  if (light.kind != Kind::point && unit(widen(light.direction)) == Double3{})
    return "has a direction that is zero or not finite";
  if (light.kind == Kind::directional && !(light.angle >= 0 && light.angle <= std::numbers::pi_v<float>))
    return "has an angle that is not from 0 to 180 degrees";
  if (light.kind != Kind::area) return {};
  if (!std::ranges::all_of(light.size, [](float side) { return side >= 1e-12F && side <= 1e12F; }))
    return "has a size whose sides are not from 1e-12 to 1e12";
  return unit(widen(light.up)) == Double3{} ? "has an up direction that is zero or not finite" : "";
}

void check_lights(std::span<const Light> lights) {
  for (std::size_t i = 0; i < lights.size(); ++i) {
    const std::string fault = fault_of(lights[i]);
    require_of(fault.empty(), "light", i, fault);
  }
  const auto sized = static_cast<std::size_t>(std::ranges::count_if(lights, is_sized));
  require(
      sized <= max_sized_lights,
      fmt::format(
          "the scene has {} area lights, sphere lights and suns with an angle; give at most {}, and make the others "
          "emitting surfaces",
          sized, max_sized_lights));
}

}  // namespace warpath
