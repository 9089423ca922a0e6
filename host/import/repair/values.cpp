// Repairs of materials, cameras and lights.
#include <limits>
#include <numbers>

#include <fmt/ranges.h>

#include "host/import/limits.h"
#include "host/import/repair/repair.h"
#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
using material_table::max_value;

// Clamps the values of one object, and remembers the names of those that changed by more than rounding.
class Clamp {
 public:
  // NaN becomes the value in range that is nearest to 0.
  void operator()(const char* name, float& value, float low, float high) {
    const float clamped = std::clamp(std::isnan(value) ? 0 : value, low, high);
    if (!(std::abs(clamped - value) < 1e-4F)) changed_.insert(name);
    value = clamped;
  }

  template <std::size_t Size>
  void operator()(const char* name, std::array<float, Size>& values, float low, float high) {
    for (float& value : values) (*this)(name, value, low, high);
  }

  void report(const char* kind, const std::string& name, Warnings& warnings) const {
    if (changed_.empty()) return;
    warnings.add(fmt::format("{} \"{}\": {} out of range, and clamped", kind, name, fmt::join(changed_, ", ")));
  }

 private:
  std::set<std::string> changed_;
};

void clamp_values(Material& material, Clamp& clamp) {
  // Exporters write 0, or the largest float, for "no attenuation".
  if (!(material.attenuation_distance > 0 && material.attenuation_distance < max_value)) {
    material.attenuation_distance = infinity;
  }
  for_each_field(material, [&]<typename Type>(const MaterialField& field, Type& value) {
    if constexpr (std::is_same_v<Type, float>) {
      if (&value == &material.ior && value == 0) return;  // it stands for infinity
    }
    if constexpr (std::is_same_v<Type, float> || std::is_same_v<Type, Float3>) {
      if (field.range) clamp(field.name, value, field.range->low, field.range->high);
    }
  });
}

void repair_texels(Bitmap& bitmap, Warnings& warnings) {
  auto* channels = std::get_if<std::vector<float>>(&bitmap.texels);
  if (channels == nullptr) return;
  std::uint64_t count = 0;
  for (float& channel : *channels) {
    if (channel >= 0 && channel < infinity) continue;
    channel = 0;
    ++count;
  }
  warnings.add_count(fmt::format("texture \"{}\": negative or non-finite values set to 0", bitmap.name), count);
}

bool is_in_bounds(const Double3& point) { return length(point) <= 2 * max_coordinate; }

// False if the camera cannot be used.
bool repair_one(Camera& camera) {
  camera.forward = unit(camera.forward);
  camera.up = unit_across(camera.up, camera.forward);
  if (!(camera.aspect > 0 && std::isfinite(camera.aspect))) camera.aspect = 0;
  if (!(camera.znear > 0 && camera.znear < max_coordinate)) camera.znear = 0;
  if (!(camera.zfar > camera.znear)) camera.zfar = Camera{}.zfar;
  const bool has_frame = camera.forward != Double3{} && camera.up != Double3{} && is_in_bounds(camera.eye);
  return has_frame && camera.fov > 0 && camera.fov < 180 && std::isfinite(camera.orthographic_height);
}

bool repair_one(Light& light, Warnings& warnings) {
  Clamp clamp;
  clamp("intensity", light.intensity, 0, max_value);
  clamp("outer cone", light.outer_cone, 0, std::numbers::pi_v<float> / 2);
  clamp("inner cone", light.inner_cone, 0, light.outer_cone);
  clamp.report("light", light.name, warnings);
  if (!(light.range > 0)) light.range = infinity;
  if (light.kind == Light::Kind::point || light.kind == Light::Kind::sphere) light.direction = Light{}.direction;
  if (light.kind == Light::Kind::directional) set_position(light, {});
  return unit(widen(light.direction)) != Double3{} && is_in_bounds(widen(light.position));
}

}  // namespace

void repair_materials(Scene& scene, Warnings& warnings) {
  for (Bitmap& bitmap : scene.bitmaps) repair_texels(bitmap, warnings);
  for (Material& material : scene.materials) {
    if (material.emission_texture && scene.bitmaps[material.emission_texture->bitmap].width == 0)
      material.emission = {};
    Clamp clamp;
    clamp_values(material, clamp);
    for (std::optional<Texture>* slot : texture_slots(material)) {
      if (*slot && scene.bitmaps[(*slot)->bitmap].width == 0) slot->reset();
      if (*slot) clamp("texture transform", (*slot)->uv_transform, -1e9F, 1e9F);
    }
    clamp.report("material", material.name, warnings);
  }
}

void repair_cameras_and_lights(Scene& scene, Warnings& warnings) {
  std::vector<Camera> cameras;
  for (Camera& camera : scene.cameras) {
    if (repair_one(camera)) {
      cameras.push_back(camera);
    } else {
      warnings.add(fmt::format("camera \"{}\" has no valid position or field of view, and is left out", camera.name));
    }
  }
  scene.cameras = std::move(cameras);

  std::vector<Light> lights;
  for (Light& light : scene.lights) {
    if (repair_one(light, warnings)) {
      lights.push_back(light);
    } else {
      warnings.add(fmt::format("light \"{}\" has no valid position or direction, and is left out", light.name));
    }
  }
  scene.lights = std::move(lights);
}

}  // namespace warpath::import
