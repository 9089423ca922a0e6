// A material's parameters at one point, with its textures applied.
#pragma once

#include "megakernel/shade/frame.h"
#include "megakernel/shade/surface.h"
#include "megakernel/shade/thin_film.h"

namespace warpath {

// Normals are unit, in world space, on the viewer's side of the surface.
struct MaterialParameters {
  bool lambertian = true;  // if so, only the next three values count
  Vec3 base_color{};
  Vec3 normal{};
  Vec3 horizon{};  // as in CosineLobe

  float metallic = 0;
  float roughness = 0;
  Vec3 reflectance{};  // the dielectric's F0
  float specular = 0;  // the dielectric's F90

  float transmission = 0;
  bool solid = false;
  bool from_inside = false;
  float ior = 1;
  std::uint32_t glass_table = 0;

  float anisotropy = 0;
  Vec3 anisotropy_direction{};
  Vec3 sheen_color{};
  float sheen_roughness = 0;
  float clearcoat = 0;
  float clearcoat_roughness = 0;
  Vec3 clearcoat_normal{};
  bool reciprocal_coatings = false;  // as in shading version 1, which loses energy

  ThinFilm film;
  float translucency = 0;  // the part of the diffuse base that transmits
  Vec3 translucency_color{};

  bool tints_edge = false;
  Vec3 edge_tint{};
};

template <typename Kernel>
WARPATH_FUNCTION bool is_pane(const SceneView& scene, const MaterialRecord& material) {
  return Kernel::has(feature::panes) && material.is(MaterialRecord::pane) && !scene.version_1;
}

// The axes in which normal maps and anisotropy are given.
template <typename Math>
WARPATH_FUNCTION Frame tangent_frame(const Surface& surface) {
  Frame frame = frame_along<Math>(surface.smooth_normal, surface.tangent);
  frame.y *= surface.handedness;
  return frame;
}

template <typename Kernel>
WARPATH_FUNCTION Vec3 mapped_normal(const Surface& surface, std::uint32_t texture, Vec4 bump, float scale) {
  using Math = typename Kernel::Math;
  if (!Kernel::has(feature::normal_maps) || texture == no_texture) return surface.smooth_normal;
  const Vec3 texel = madd(bump.xyz(), 2, splat(-1));
  const Vec3 local{texel.x * scale, texel.y * scale, max(texel.z, 1e-3F)};
  const Vec3 normal = transposed_times(tangent_frame<Math>(surface), local);
  return dot(normal, surface.normal) > 0 ? normalize<Math>(normal) : surface.smooth_normal;
}

template <typename Kernel>
WARPATH_FUNCTION void add_coatings(MaterialParameters& parameters, const SceneView& scene,
                                   const MaterialRecord& material, const Surface& surface) {
  const auto texel = [&](std::uint32_t texture) {
    return read_texture<Kernel>(scene.textures, texture, surface.attributes.uv);
  };
  parameters.specular *= saturate(texel(material.specular_texture).w);
  parameters.reflectance *= texel(material.specular_color_texture).xyz();
  parameters.transmission *= saturate(texel(material.transmission_texture).x);

  parameters.sheen_color = min(material.sheen_color * texel(material.sheen_color_texture).xyz(), splat(1));
  parameters.sheen_roughness = saturate(material.sheen_roughness * texel(material.sheen_roughness_texture).w);

  parameters.clearcoat = saturate(material.clearcoat * texel(material.clearcoat_texture).x);
  parameters.clearcoat_roughness =
      saturate(material.clearcoat_roughness * texel(material.clearcoat_roughness_texture).y);
  parameters.clearcoat_normal =
      mapped_normal<Kernel>(surface, material.clearcoat_normal_texture, texel(material.clearcoat_normal_texture),
                            material.clearcoat_normal_scale);
  parameters.reciprocal_coatings = scene.version_1;

  if (Kernel::has(feature::spectral) && material.iridescence > 0) {
    const float thickness = saturate(texel(material.film_thickness_texture).y);
    parameters.film = {saturate(material.iridescence * texel(material.iridescence_texture).x), material.film_ior,
                       mix(material.film_thinnest, material.film_thickest, thickness)};
  }
  if (Kernel::has(feature::translucency) && material.translucency > 0) {
    parameters.translucency = saturate(material.translucency * texel(material.translucency_texture).w);
    parameters.translucency_color =
        min(material.translucency_color * texel(material.translucency_color_texture).xyz(), splat(1));
  }
  if (material.anisotropy > 0) {
    const Vec4 map =
        material.anisotropy_texture == no_texture ? Vec4{1, 0.5F, 1, 1} : texel(material.anisotropy_texture);
    const Vec2 mapped{fmaf(map.x, 2, -1), fmaf(map.y, 2, -1)};
    const Vec2 turn = material.anisotropy_direction;
    const Vec3 local{mapped.x * turn.x - mapped.y * turn.y, mapped.x * turn.y + mapped.y * turn.x, 0};
    parameters.anisotropy = saturate(material.anisotropy * map.z);
    parameters.anisotropy_direction = transposed_times(tangent_frame<typename Kernel::Math>(surface), local);
  }
}

template <typename Kernel>
WARPATH_FUNCTION MaterialParameters parameters_at(const SceneView& scene, const MaterialRecord& material,
                                                  const Surface& surface) {
  // The three fetches come first, so that their latencies overlap.
  const auto read = [&](std::uint32_t texture) {
    return read_texture<Kernel>(scene.textures, texture, surface.attributes.uv);
  };
  const bool lambertian =
      !Kernel::has(feature::glossy) || (Kernel::has(feature::lambert) && material.is(MaterialRecord::lambertian));
  const Vec4 color = read(material.base_color_texture);
  const Vec4 bump = read(Kernel::has(feature::normal_maps) ? material.normal_texture : no_texture);
  const Vec4 texel =
      read(Kernel::has(feature::roughness_maps) && !lambertian ? material.metallic_roughness_texture : no_texture);

  MaterialParameters parameters;
  parameters.base_color = material.base_color * color.xyz() * surface.attributes.color.xyz();
  // Only a float texture can exceed 1.
  if (Kernel::has(feature::textures)) parameters.base_color = min(parameters.base_color, splat(1));
  parameters.normal = mapped_normal<Kernel>(surface, material.normal_texture, bump, material.normal_scale);
  if (Kernel::has(feature::normal_maps) && material.normal_texture != no_texture && !scene.version_1) {
    parameters.horizon = surface.smooth_normal;
  }
  if (lambertian) return parameters;

  parameters.lambertian = false;
  parameters.metallic = saturate(material.metallic * texel.z);
  parameters.roughness = saturate(material.roughness * texel.y);
  parameters.reflectance = material.reflectance;
  parameters.specular = material.specular;
  if (Kernel::has(feature::edge_tint) && material.is(MaterialRecord::tints_edge)) {
    parameters.tints_edge = true;
    parameters.edge_tint = material.edge_tint;
  }
  if (Kernel::has(feature::transmission)) {
    parameters.transmission = material.transmission;
    parameters.solid = Kernel::has(feature::solid_glass) && material.is(MaterialRecord::solid);
    parameters.from_inside = !surface.front;
    parameters.ior = material.ior;
    parameters.glass_table = material.glass_table;
  }
  if (Kernel::has(feature::coatings) && material.is(MaterialRecord::coated)) {
    add_coatings<Kernel>(parameters, scene, material, surface);
  }
  parameters.reflectance = min(parameters.reflectance, splat(1)) * parameters.specular;
  return parameters;
}

}  // namespace warpath
