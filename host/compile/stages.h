// The stages of compile_scene(), in their order.
#pragma once

#include "host/compile/compiled_scene.h"

namespace warpath {

CompiledMaterials compile_materials(const Scene& scene);
CompiledGeometry compile_geometry(const Scene& scene, std::span<const MaterialRecord> materials);

// Needs the geometry and the materials of `compiled`.
CompiledLights compile_lights(const Scene& scene, float light_scale, const CompiledScene& compiled);

CompiledSky compile_sky(const Lighting& lighting, std::vector<std::string>& warnings);

inline Vec3 to_vec3(const Float3& a) { return {a[0], a[1], a[2]}; }

inline Vec3 to_vec3(const Double3& a) {
  return {static_cast<float>(a[0]), static_cast<float>(a[1]), static_cast<float>(a[2])};
}

}  // namespace warpath
