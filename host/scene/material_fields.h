// The one table of Material's fields. The glTF reader, the repairs, the checks and the scene hash all walk it.
//
// To add a field, append it to Material and give it a row with `hashed_if_set`.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <variant>

#include <warpath/scene.h>

namespace warpath {

using TextureMember = std::optional<Texture> Material::*;

struct MaterialField {
  struct Range {
    float low;
    float high;
  };

  // Checkpoints store the scene hash, so the fields of version 0.1 keep their positions in it. A later field counts
  // only where it differs from its default, and is then tagged with its glTF path, or else its name.
  static constexpr int hashed_if_set = 1000;
  static constexpr int not_hashed = 1001;  // for a field that belongs to the settings of a render

  std::variant<float Material::*, Float3 Material::*, bool Material::*, AlphaMode Material::*, TextureMember> member;
  const char* name;                  // in messages
  int hash_position;                 // or one of the constants above
  std::optional<Range> range;        // to which a loaded value is clamped
  std::string_view gltf_path;        // from a glTF material or its extensions; empty if the reader derives the value
  bool (*is_read)(const Material&);  // whether glTF's value counts, given the rows before this one
};

namespace material_table {

using M = Material;
using Range = MaterialField::Range;

constexpr float max_value = 1e18F;  // its square is still a float
constexpr Range unit{0, 1};
constexpr Range positive{0, max_value};
constexpr Range any_sign{-1e6F, 1e6F};
constexpr std::nullopt_t none = std::nullopt;
constexpr int if_set = MaterialField::hashed_if_set;

constexpr bool always(const M&) { return true; }
constexpr bool lit(const M& m) { return !m.unlit; }
constexpr bool emits(const M& m) { return m.emission != Float3{}; }
constexpr bool transmits(const M& m) { return m.transmission > 0; }
constexpr bool coated(const M& m) { return m.clearcoat > 0; }
constexpr bool has_sheen(const M& m) { return m.sheen_color != Float3{}; }
constexpr bool anisotropic(const M& m) { return m.anisotropy > 0; }
constexpr bool iridescent(const M& m) { return m.iridescence > 0; }
constexpr bool refracts(const M& m) { return m.solid && m.transmission > 0; }
constexpr bool translucent(const M& m) { return m.diffuse_transmission > 0; }

// The order of the rows is the order of reading. It decides the order of a scene's bitmaps, which the hash covers.
// clang-format off
inline constexpr auto rows = std::to_array<MaterialField>({
    {&M::unlit, "unlit", 9, none, "", always},
    {&M::double_sided, "double-sided", 8, none, "doubleSided", always},
    {&M::base_color, "base colour", 0, unit, "", always},
    {&M::alpha, "alpha", 1, unit, "", always},
    {&M::base_color_texture, "base colour texture", 24, none, "pbrMetallicRoughness/baseColorTexture", always},
    {&M::alpha_mode, "alpha mode", 2, none, "alphaMode", always},
    {&M::alpha_cutoff, "alpha cutoff", 3, positive, "alphaCutoff", always},

    {&M::metallic, "metallic", 4, unit, "pbrMetallicRoughness/metallicFactor", lit},
    {&M::roughness, "roughness", 5, unit, "pbrMetallicRoughness/roughnessFactor", lit},
    {&M::metallic_roughness_texture, "metallic-roughness texture", 25, none,
     "pbrMetallicRoughness/metallicRoughnessTexture", lit},
    {&M::ior, "index of refraction", 10, Range{1, 1e6F}, "KHR_materials_ior/ior", lit},
    {&M::specular, "specular", 11, unit, "KHR_materials_specular/specularFactor", lit},
    {&M::specular_color, "specular colour", 12, Range{0, 1e6F}, "KHR_materials_specular/specularColorFactor", lit},
    {&M::specular_texture, "specular texture", 28, none, "KHR_materials_specular/specularTexture", lit},
    {&M::specular_color_texture, "specular colour texture", 29, none,
     "KHR_materials_specular/specularColorTexture", lit},

    {&M::normal_texture, "normal texture", 26, none, "normalTexture", lit},
    {&M::normal_scale, "normal scale", 6, any_sign, "normalTexture/scale", lit},

    {&M::emission, "emission", 7, positive, "", lit},
    {&M::emission_texture, "emission texture", 27, none, "emissiveTexture", emits},

    {&M::transmission, "transmission", 13, unit, "KHR_materials_transmission/transmissionFactor", lit},
    {&M::transmission_texture, "transmission texture", 30, none,
     "KHR_materials_transmission/transmissionTexture", transmits},
    {&M::solid, "solid", 14, none, "", lit},
    {&M::attenuation_color, "attenuation colour", 15, unit, "KHR_materials_volume/attenuationColor", lit},
    {&M::attenuation_distance, "attenuation distance", 16, none, "KHR_materials_volume/attenuationDistance", lit},

    {&M::clearcoat, "clearcoat", 17, unit, "KHR_materials_clearcoat/clearcoatFactor", lit},
    {&M::clearcoat_roughness, "clearcoat roughness", 18, unit,
     "KHR_materials_clearcoat/clearcoatRoughnessFactor", coated},
    {&M::clearcoat_texture, "clearcoat texture", 31, none, "KHR_materials_clearcoat/clearcoatTexture", coated},
    {&M::clearcoat_roughness_texture, "clearcoat roughness texture", 33, none,
     "KHR_materials_clearcoat/clearcoatRoughnessTexture", coated},
    {&M::clearcoat_normal_texture, "clearcoat normal texture", 32, none,
     "KHR_materials_clearcoat/clearcoatNormalTexture", coated},
    {&M::clearcoat_normal_scale, "clearcoat normal scale", 19, any_sign,
     "KHR_materials_clearcoat/clearcoatNormalTexture/scale", coated},

    {&M::sheen_color, "sheen colour", 20, unit, "KHR_materials_sheen/sheenColorFactor", lit},
    {&M::sheen_roughness, "sheen roughness", 21, unit, "KHR_materials_sheen/sheenRoughnessFactor", has_sheen},
    {&M::sheen_color_texture, "sheen colour texture", 34, none, "KHR_materials_sheen/sheenColorTexture", has_sheen},
    {&M::sheen_roughness_texture, "sheen roughness texture", 35, none,
     "KHR_materials_sheen/sheenRoughnessTexture", has_sheen},

    {&M::anisotropy, "anisotropy", 22, unit, "KHR_materials_anisotropy/anisotropyStrength", lit},
    {&M::anisotropy_rotation, "anisotropy rotation", 23, any_sign,
     "KHR_materials_anisotropy/anisotropyRotation", anisotropic},
    {&M::anisotropy_texture, "anisotropy texture", 36, none, "KHR_materials_anisotropy/anisotropyTexture", anisotropic},

    {&M::cull_back_faces, "back-face culling", MaterialField::not_hashed, none, "", always},

    {&M::iridescence, "iridescence", if_set, unit, "KHR_materials_iridescence/iridescenceFactor", lit},
    {&M::iridescence_ior, "iridescence index of refraction", if_set, Range{1, 1e6F},
     "KHR_materials_iridescence/iridescenceIor", iridescent},
    {&M::iridescence_thickness_min, "iridescence minimum thickness", if_set, Range{0, 1e6F},
     "KHR_materials_iridescence/iridescenceThicknessMinimum", iridescent},
    {&M::iridescence_thickness_max, "iridescence maximum thickness", if_set, Range{0, 1e6F},
     "KHR_materials_iridescence/iridescenceThicknessMaximum", iridescent},
    {&M::iridescence_texture, "iridescence texture", if_set, none,
     "KHR_materials_iridescence/iridescenceTexture", iridescent},
    {&M::iridescence_thickness_texture, "iridescence thickness texture", if_set, none,
     "KHR_materials_iridescence/iridescenceThicknessTexture", iridescent},

    {&M::dispersion, "dispersion", if_set, Range{0, 1e3F}, "KHR_materials_dispersion/dispersion", refracts},

    {&M::diffuse_transmission, "diffuse transmission", if_set, unit,
     "KHR_materials_diffuse_transmission/diffuseTransmissionFactor", lit},
    {&M::diffuse_transmission_color, "diffuse transmission colour", if_set, unit,
     "KHR_materials_diffuse_transmission/diffuseTransmissionColorFactor", translucent},
    {&M::diffuse_transmission_texture, "diffuse transmission texture", if_set, none,
     "KHR_materials_diffuse_transmission/diffuseTransmissionTexture", translucent},
    {&M::diffuse_transmission_color_texture, "diffuse transmission colour texture", if_set, none,
     "KHR_materials_diffuse_transmission/diffuseTransmissionColorTexture", translucent},

    {&M::edge_tint, "edge tint", if_set, unit, "", lit},
    {&M::relative_ior, "relative index of refraction", if_set, none, "", lit},
    {&M::null_surface, "null surface", if_set, none, "", always},
    {&M::shadow_catcher, "shadow catcher", if_set, none, "", always},
});
// clang-format on

// The indices of the rows, by hash position and then by row.
inline constexpr auto hash_order = [] {
  std::array<std::size_t, rows.size()> order{};
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::ranges::sort(order, {}, [](std::size_t i) { return std::pair(rows[i].hash_position, i); });
  return order;
}();

constexpr bool is_texture(const MaterialField& field) { return std::holds_alternative<TextureMember>(field.member); }

// In hash order.
inline constexpr auto textures = [] {
  std::array<TextureMember, std::ranges::count_if(rows, is_texture)> members{};
  std::size_t count = 0;
  for (const std::size_t i : hash_order) {
    if (is_texture(rows[i])) members[count++] = std::get<TextureMember>(rows[i].member);
  }
  return members;
}();

}  // namespace material_table

// Calls visit(field, value) for each row of the table, with a reference to the material's value.
template <typename MaybeConstMaterial, typename Visit>
void for_each_field(MaybeConstMaterial& material, const Visit& visit) {
  for (const MaterialField& field : material_table::rows) {
    std::visit([&](auto member) { visit(field, material.*member); }, field.member);
  }
}

// Pointers to all its optional textures.
template <typename MaybeConstMaterial>
auto texture_slots(MaybeConstMaterial& material) {
  std::array<decltype(&material.normal_texture), material_table::textures.size()> slots{};
  std::ranges::transform(material_table::textures, slots.begin(), [&](auto member) { return &(material.*member); });
  return slots;
}

// The texture whose coordinates define the tangent space; nothing if the material needs no tangents.
inline std::optional<Texture> tangent_space_texture(const Material& material) {
  if (material.normal_texture) return material.normal_texture;
  if (material.clearcoat_normal_texture) return material.clearcoat_normal_texture;
  if (material.anisotropy > 0) return material.anisotropy_texture.value_or(Texture{});
  return std::nullopt;
}

inline bool has_texture_on(const Material& material, std::uint32_t uv_set) {
  return std::ranges::any_of(texture_slots(material), [&](auto* slot) { return *slot && (*slot)->uv_set == uv_set; });
}

// For geometry that its file gives no material.
inline Material plain_grey() {
  return {.name = "default", .base_color = {0.6F, 0.6F, 0.6F}, .metallic = 0, .specular = 0};
}

}  // namespace warpath
