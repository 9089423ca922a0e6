#include "host/export/lights.h"

#include <fmt/format.h>

#include "host/export/export_material.h"
#include "host/scene/lights.h"
#include "host/scene/transform.h"

namespace warpath::exporting {
namespace {

// The mesh that lies just inside a sphere light, as the readers of pbrt and Mitsuba leave one; or null.
const Primitive* body_of(const Scene& scene, const Light& light) {
  for (const Instance& instance : scene.instances) {
    const auto is_just_inside = [&](const Float3& position) {
      const double distance = length(map_point(instance.to_world, widen(position)) - position_of(light));
      return distance > 0.998 * light.radius && distance <= light.radius;
    };
    for (const Primitive& part : scene.meshes[instance.mesh].primitives) {
      if (!part.triangles.empty() && std::ranges::all_of(part.positions, is_just_inside)) return &part;
    }
  }
  return nullptr;
}

// The peer's sphere is opaque and hides the body, so it takes the body's colour.
Float3 reflectance_of(const Scene& scene, const Light& light, const std::string& name, ExportFolder& output) {
  const Primitive* body = body_of(scene, light);
  if (body == nullptr) {
    output.warn("a sphere light becomes a black sphere that emits, which casts shadows", name);
    return {};
  }
  const ExportMaterial material(scene, {body->material}, output);
  if (material.kind() != ExportMaterial::Kind::lambert || material.primary_texture() != nullptr)
    output.warn("a sphere that emits becomes diffuse, in one colour", name);
  return material.color().constant;
}

// Moves a spot's cones so that it keeps its power under the peer's falloff. The power is 2 pi (1 - c), where c is the
// cosine of the sharp cone that has as much.
void keep_spot_power(Light& light, Peer peer) {
  const double outer = light.outer_cone;
  const double sharp = std::lerp(std::cos(outer), std::cos(std::min<double>(light.inner_cone, outer)), 2.0 / 3);
  if (peer == Peer::pbrt) {
    // A smoothstep's c is the mean of the two cosines. The outer cone moves only once the inner one has closed.
    const double inner_cosine = std::min(2 * sharp - std::cos(outer), 1.0);
    light.inner_cone = static_cast<float>(std::acos(inner_cosine));
    light.outer_cone = static_cast<float>(std::acos(std::min(2 * sharp - inner_cosine, 1.0)));
    return;
  }
  // A linear falloff's c is the mean cosine of the angles between the cones.
  double low = 0;
  double high = outer;
  for (int step = 0; step < 24; ++step) {
    const double inner = (low + high) / 2;
    (std::sin(outer) - std::sin(inner) > sharp * (outer - inner) ? low : high) = inner;
  }
  light.inner_cone = static_cast<float>(low);
}

}  // namespace

std::vector<ExportLight> lights_of(const Scene& scene, float scale, ExportFolder& output) {
  std::vector<ExportLight> lights;
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    ExportLight light{scene.lights[i]};
    for (float& channel : light.intensity) channel = std::max(channel * scale, 0.0F);
    if (light.intensity == Float3{}) continue;
    light.position = narrow(position_of(light) - scene.origin);
    light.offset = {};
    if (light.name.empty()) light.name = fmt::format("light {}", i);
    if (light.kind == Light::Kind::area) {
      output.warn("an area light is left out, since the camera would see it", light.name);
      continue;
    }
    if (light.kind == Light::Kind::sphere) {
      light.reflectance = reflectance_of(scene, scene.lights[i], light.name, output);
      lights.push_back(light);
      continue;
    }
    if (is_sized(light)) output.warn("a sun's angle is left out, so its shadows are sharp", light.name);
    if (light.kind == Light::Kind::spot) {
      keep_spot_power(light, output.peer());
      output.warn("a spot light's falloff follows a different curve", light.name);
    }
    if (light.kind != Light::Kind::directional && std::isfinite(light.range)) {
      output.warn("a light's range is left out", light.name);
    }
    lights.push_back(light);
  }
  return lights;
}

}  // namespace warpath::exporting
