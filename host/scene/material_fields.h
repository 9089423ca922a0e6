// Questions about a material that readers and repairs share.
#pragma once

#include <array>
#include <optional>

#include <warpath/scene.h>

namespace warpath {

// Pointers to all its optional textures.
template <typename MaybeConstMaterial>
auto texture_slots(MaybeConstMaterial& material) {
  return std::array{&material.base_color_texture,       &material.metallic_roughness_texture,
                    &material.normal_texture,           &material.emission_texture,
                    &material.specular_texture,         &material.specular_color_texture,
                    &material.transmission_texture,     &material.clearcoat_texture,
                    &material.clearcoat_normal_texture, &material.clearcoat_roughness_texture,
                    &material.sheen_color_texture,      &material.sheen_roughness_texture,
                    &material.anisotropy_texture};
}

// The texture whose coordinates the tangents follow; nothing if the material needs no tangents.
inline std::optional<Texture> tangent_guide(const Material& material) {
  if (material.normal_texture) return material.normal_texture;
  if (material.clearcoat_normal_texture) return material.clearcoat_normal_texture;
  if (material.anisotropy > 0) return material.anisotropy_texture.value_or(Texture{});
  return std::nullopt;
}

inline bool has_texture_on(const Material& material, std::uint32_t uv_set) {
  for (const auto* slot : texture_slots(material)) {
    if (*slot && (*slot)->uv_set == uv_set) return true;
  }
  return false;
}

// For geometry that its file gives no material.
inline Material plain_grey() {
  return {.name = "default", .base_color = {0.6F, 0.6F, 0.6F}, .metallic = 0, .specular = 0};
}

}  // namespace warpath
