// The stages of compile_scene(), in their order.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

CompiledMaterials compile_materials(const Scene& scene);
CompiledMaterials compile_materials(std::span<const Material> materials, std::span<const Bitmap> bitmaps,
                                    const std::vector<bool>& used);

CompiledGeometry compile_geometry(const Scene& scene, std::span<const MaterialRecord> materials);

// Needs the geometry and the materials of `compiled`.
CompiledLights compile_lights(std::span<const Light> punctual, float light_scale, const CompiledScene& compiled);

CompiledSky compile_sky(const Lighting& lighting);

// Sets `features`, `rays_find_light` and `warnings` from the parts.
void summarise(CompiledScene& compiled);

// As CompiledSky::rotation.
inline float turns_of(float degrees) {
  const double turns = degrees / 360.0;
  return static_cast<float>(turns - std::floor(turns));
}

inline Vec3 to_vec3(const Float3& a) { return {a[0], a[1], a[2]}; }

inline Vec3 to_vec3(const Double3& a) {
  return {static_cast<float>(a[0]), static_cast<float>(a[1]), static_cast<float>(a[2])};
}

}  // namespace warpath
