// Single scattering at the boundary of a solid: Walter et al., "Microfacet Models for Refraction through Rough
// Surfaces" (2007). Values carry radiance, which refraction scales by 1 / eta^2.
#pragma once

#include "megakernel/shade/microfacet.h"
#include "megakernel/shade/scattering.h"

namespace warpath {

// Light crosses a solid's boundary twice, and should come out with the base colour.
template <typename Math>
WARPATH_FUNCTION Vec3 boundary_tint(Vec3 base_color) {
  return {Math::sqrt(base_color.x), Math::sqrt(base_color.y), Math::sqrt(base_color.z)};
}

template <typename Math>
struct GlassLobe {
  float weight = 0;
  float eta = 1;   // the far side's refractive index, relative to the near side's
  Vec3 tint{};     // of transmitted light
  Vec3 head_on{};  // Fresnel's curve is stretched to run between these two, for KHR_materials_specular
  float grazing = 0;
  bool complementary = false;  // each channel transmits what it does not reflect, as under a thin film

  // The transmitted colour, relative to that of the channel which reflects most.
  WARPATH_FUNCTION Vec3 transmitted(Vec3 reflected) const {
    if (!complementary) return tint;
    return tint * (splat(1) - reflected) * Math::reciprocal(max(1 - max_component(reflected), 1e-6F));
  }

  WARPATH_FUNCTION Vec3 fresnel(const Refraction& refraction) const {
    if (refraction.cosine <= 0) return splat(1);
    const float plain = square(Math::divide(eta - 1, eta + 1));
    return mix(head_on, splat(grazing), saturate(Math::divide(refraction.reflectance - plain, 1 - plain)));
  }

  WARPATH_FUNCTION BsdfValue evaluate(const Ggx<Math>& ggx, Vec3 out, Vec3 in) const {
    if (ggx.smooth()) return {};
    const bool through = in.z < 0;
    const Vec3 sum = madd(in, through ? eta : 1.0F, out);
    const float length_squared = dot(sum, sum);
    const Vec3 half = sum * copysignf(Math::reciprocal_sqrt(length_squared), sum.z);
    const float cos_out = dot(out, half);
    const float cos_in = dot(in, half);
    if (!(cos_out > 0 && cos_in * in.z > 0)) return {};

    const Vec3 reflected = fresnel(Refraction::of<Math>(cos_out, eta));
    const float spread = through ? Math::divide(-cos_in * cos_out, length_squared) : 0.25F;
    const float pdf = ggx.distribution(half) * spread;
    const Vec3 color = through ? transmitted(reflected) * (1 - max_component(reflected)) : reflected;
    const float pmf = through ? (1 - max_component(reflected)) * square(eta) : max_component(reflected);
    return {color * (weight * pdf * ggx.shadowing(out, in)), pmf * pdf * ggx.masking(out)};
  }

  WARPATH_FUNCTION LobeSample sample_lobe(const Ggx<Math>& ggx, Vec3 out, float choice, Vec2 u) const {
    const Vec3 half = ggx.smooth() ? Vec3{0, 0, 1} : ggx.visible_normal(out, u);
    const Refraction refraction = Refraction::of<Math>(dot(out, half), eta);
    const Vec3 reflected = fresnel(refraction);
    if (choice < max_component(reflected)) {
      const Vec3 in = reflect(out, half);
      return {in, in.z > 0, ggx.smooth(), reflected * Math::divide(weight, max_component(reflected))};
    }
    const Vec3 in = refraction.direction<Math>(out, half, eta);
    return {in, in.z < 0, ggx.smooth(), transmitted(reflected) * Math::divide(weight, square(eta))};
  }
};

}  // namespace warpath
