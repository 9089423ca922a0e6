// Materials, textures and the tables of directional albedo, as the device reads them.
#pragma once

#include "bvh/math/policy.h"

namespace warpath {

inline constexpr std::uint32_t no_texture = 0xFFFFFFFFU;

enum class TexelFormat : std::uint8_t { linear8, srgb8, linear16, float32 };  // always four channels
enum class TexelWrap : std::uint8_t { repeat, clamp, mirror };

struct alignas(16) TextureRecord {
  Vec3 to_u;  // applied to (u, v, 1)
  std::uint32_t uv_set : 16;
  std::uint32_t layer : 16;  // under hardware filtering
  Vec3 to_v;
  TexelFormat format;
  TexelWrap wrap_u, wrap_v;
  bool nearest;
  std::uint64_t image;  // an offset in SceneView::texels or, under hardware filtering, a CUDA texture object
  std::uint32_t width, height;

  WARPATH_FUNCTION bool is_untransformed() const {
    return uv_set == 0 && to_u.x == 1 && to_u.y == 0 && to_u.z == 0 && to_v.x == 0 && to_v.y == 1 && to_v.z == 0;
  }
};
static_assert(sizeof(TextureRecord) == 48);

// Refraction magnifies rounding by the square of the index, and has no half vectors at an index of 1.
inline constexpr float max_ior = 16;
inline constexpr float min_ior_contrast = 1e-3F;

// The fields that most hits need come first.
struct alignas(16) MaterialRecord {
  static constexpr std::uint32_t lambertian = 1U << 0;
  static constexpr std::uint32_t emits = 1U << 1;
  static constexpr std::uint32_t double_sided = 1U << 2;
  static constexpr std::uint32_t unlit = 1U << 3;
  static constexpr std::uint32_t alpha_mask = 1U << 4;
  static constexpr std::uint32_t alpha_blend = 1U << 5;
  static constexpr std::uint32_t solid = 1U << 6;
  static constexpr std::uint32_t absorbs = 1U << 7;
  static constexpr std::uint32_t coated = 1U << 8;         // uses what feature::coatings stands for
  static constexpr std::uint32_t culled = 1U << 9;         // the camera does not see its back
  static constexpr std::uint32_t pane = 1U << 10;          // thin glass that is smooth, at least in places
  static constexpr std::uint32_t nests = 1U << 11;         // a closed solid that may touch or overlap another
  static constexpr std::uint32_t relative_ior = 1U << 12;  // a solid that never nests
  static constexpr std::uint32_t bounds_volumes = 1U << 13;
  static constexpr std::uint32_t null_surface = 1U << 14;
  static constexpr std::uint32_t tints_edge = 1U << 15;
  static constexpr std::uint32_t catches_shadows = 1U << 16;

  Vec3 base_color;
  std::uint32_t flags;

  std::uint32_t base_color_texture, normal_texture, metallic_roughness_texture;
  float normal_scale;

  float metallic, roughness, transmission, ior;

  Vec3 reflectance;  // the dielectric's F0, times the specular colour; not yet clamped to 1
  float specular;

  Vec3 emission;
  std::uint32_t emission_texture;

  float alpha, alpha_cutoff;
  std::uint32_t glass_table;  // in SceneView::tables
  std::uint32_t transmission_texture;

  Vec3 absorption;  // per unit of length, as a power of two
  float anisotropy;

  Vec3 sheen_color;
  float sheen_roughness;

  float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
  Vec2 anisotropy_direction;
  std::uint32_t specular_texture, specular_color_texture, anisotropy_texture;
  std::uint32_t sheen_color_texture, sheen_roughness_texture;
  std::uint32_t clearcoat_texture, clearcoat_roughness_texture, clearcoat_normal_texture;

  float iridescence, film_ior, film_thinnest, film_thickest;
  std::uint32_t iridescence_texture, film_thickness_texture;
  std::uint32_t translucency_texture, translucency_color_texture;
  Vec3 translucency_color;
  float translucency;

  float dispersion;
  std::uint32_t priority;                       // if it nests
  std::uint32_t hull_bit;                       // in Path::passed_hulls; zero unless it is an outline hull
  std::uint16_t volume_inside, volume_outside;  // if it bounds volumes

  Vec3 edge_tint;

  WARPATH_FUNCTION bool is(std::uint32_t flag) const { return (flags & flag) != 0; }

  // Of surfaces in one plane, a higher rank lies on top.
  WARPATH_FUNCTION int alpha_rank() const { return is(alpha_blend) ? 2 : is(alpha_mask) ? 1 : 0; }

  // Whether it needs glass or coatings, which the lean step leaves out.
  WARPATH_FUNCTION bool is_complex() const { return transmission > 0 || is(coated); }
};
static_assert(sizeof(MaterialRecord) == 256);

// Two values as a function of roughness and of the square root of the view's cosine, both evenly spaced from 0 to 1.
// Each row ends with its cosine-weighted mean.
struct AlbedoTable {
  static constexpr int roughnesses = 33;
  static constexpr int cosines = 32;

  struct alignas(8) Entry : Vec2 {};
  Entry entries[roughnesses][cosines + 1];
};
static_assert(sizeof(AlbedoTable) == 8712);

// Indices in SceneView::tables. A scene has these up to the last that it needs, and then one table for each kind of
// glass.
namespace table {

// The albedo of GGX under Schlick's Fresnel term is x F0 + y F90.
inline constexpr int ggx = 0;
// x is the albedo of white sheen.
inline constexpr int sheen = 1;
// A run of tables like `ggx`: for evenly spaced strengths of anisotropy and, within each, for evenly spaced square
// roots of the cosine of the view's azimuth. Anisotropic glass has such a run too. Strengths that no material reads
// stay zero.
inline constexpr int anisotropic = 2;
inline constexpr int strengths = 9;
inline constexpr int azimuths = 7;

// Glass is integrated at the refractive indices for which this is a whole number, such as 1 and 1.5. They are closest
// near 1, where the losses change fastest. An index and its reciprocal differ in sign.
inline constexpr float steps_to_common_glass = 16;
template <typename Math>
WARPATH_FUNCTION float ior_step(float ior) {
  const float power = Math::divide(Math::log2(ior), Math::log2(1.5F));
  return copysignf(steps_to_common_glass * Math::sqrt(fabsf(power)), power);
}

}  // namespace table
}  // namespace warpath
