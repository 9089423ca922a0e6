#include "host/import/description/sphere_lights.h"

#include <numbers>

#include "host/scene/lights.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

constexpr std::size_t max_sphere_lights = 16;
constexpr double inner_scale = 0.9995;

bool is_round(const Transform& map) {
  const Transform products = transposed(map) * map;
  const double square = products.rows[0][0];
  for (std::size_t i = 0; i < 9; ++i) {
    if (!(std::abs(products.rows[i / 3][i % 3] / square - (i % 4 == 0 ? 1 : 0)) < 1e-4)) return false;
  }
  return true;
}

std::optional<Light> light_of(const Shape& shape) {
  static const std::string whole = sphere().key;
  const Appearance& look = *shape.appearance;
  const bool is_opaque = look.opacity.is(1) && look.transmission.is(0) && look.diffuse_transmission.is(0);
  const bool emits_evenly = look.emission.is_constant() && !look.emission.is(0) && !look.emits_both_ways;
  if (!emits_evenly || !is_opaque || shape.is_reversed || shape.geometry.key != whole || !is_round(shape.to_world))
    return std::nullopt;
  const double radius = length(column(shape.to_world, 0));
  const double scale = shape.power > 0 ? shape.power / std::pow(2 * std::numbers::pi * radius, 2) : 1;
  Light light = point_light(column(shape.to_world, 3), look.emission.factor * scale);
  light.name = shape.name;
  light.kind = Light::Kind::sphere;
  light.radius = static_cast<float>(radius);
  return fault_of(light).empty() ? std::optional(light) : std::nullopt;
}

}  // namespace

void extract_sphere_lights(Description& description) {
  std::vector<std::pair<Shape*, Light>> found;
  for (Shape& shape : description.shapes) {
    if (const std::optional<Light> light = light_of(shape)) found.emplace_back(&shape, *light);
    if (found.size() > max_sphere_lights) return;
  }
  for (const auto& [shape, light] : found) {
    description.lights.push_back(light);
    Appearance dark = *shape->appearance;
    dark.emission = 0;
    shape->appearance = description.share(std::move(dark));
    shape->power = 0;
    shape->to_world = shape->to_world * scaling_by({inner_scale, inner_scale, inner_scale});
  }
}

}  // namespace warpath::import
