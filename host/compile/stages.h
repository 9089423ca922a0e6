// The stages of compile_scene(), in their order.
#pragma once

#include <functional>

#include "host/compile/compiled_scene.h"

namespace warpath {

// Called with parts of the bitmaps' texels that no stage will read again. An owner who frees them at once never holds
// large textures twice.
using TexelsCopied = std::function<void(std::span<const std::byte>)>;

CompiledScene compile_scene(const Scene& scene, const Lighting& lighting, const TexelsCopied& copied);

CompiledMaterials compile_materials(const Scene& scene, const TexelsCopied& copied = {});
CompiledMaterials compile_materials(std::span<const Material> materials, std::span<const Bitmap> bitmaps,
                                    const std::vector<bool>& used, const TexelsCopied& copied = {});

CompiledGeometry compile_geometry(const Scene& scene, std::span<const MaterialRecord> materials);

// Adds the glass tables for the boundaries between solids that nest.
void add_relative_tables(CompiledMaterials& materials);

// Needs the geometry and the materials of `compiled`. Throws as check_lights() does.
CompiledLights compile_lights(std::span<const Light> given, float light_scale, const CompiledScene& compiled);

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
