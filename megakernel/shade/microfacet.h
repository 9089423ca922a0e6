// The GGX distribution with height-correlated Smith masking (Heitz 2014), and Fresnel terms.
//
// Directions are unit, in a frame whose z is the normal, and point away from the surface. `out` leads to the viewer and
// has z > 0; `in` leads to the light.
#pragma once

#include "megakernel/shade/frame.h"

namespace warpath {

template <typename Math>
struct Ggx {
  // A lobe that is no wider than this is a delta lobe.
  static constexpr float min_alpha = 1e-3F;

  float alpha_x, alpha_y;

  // glTF's alphas: the square of the roughness, moved towards 1 along x by the square of the anisotropy.
  static WARPATH_FUNCTION Ggx of(float roughness, float anisotropy = 0) {
    const float alpha = square(roughness);
    return {max(mix(alpha, 1, square(anisotropy)), min_alpha), max(alpha, min_alpha)};
  }

  WARPATH_FUNCTION bool smooth() const { return alpha_x <= min_alpha; }

  WARPATH_FUNCTION float distribution(Vec3 half) const {
    const float product = alpha_x * alpha_y;
    const Vec3 scaled{half.x * alpha_y, half.y * alpha_x, half.z * product};
    return inverse_pi * product * square(Math::divide(product, dot(scaled, scaled)));
  }

  WARPATH_FUNCTION Vec3 stretch(Vec3 v) const { return {v.x * alpha_x, v.y * alpha_y, v.z}; }
  WARPATH_FUNCTION float stretched_length(Vec3 v) const { return Math::sqrt(dot(stretch(v), stretch(v))); }

  // G1(out) / out.z
  WARPATH_FUNCTION float masking(Vec3 out) const { return Math::divide(2, out.z + stretched_length(out)); }

  // G2(out, in) / out.z
  WARPATH_FUNCTION float shadowing(Vec3 out, Vec3 in) const {
    const float cosine = fabsf(in.z);
    return Math::divide(2 * cosine, fmaf(out.z, stretched_length(in), cosine * stretched_length(out)));
  }

  // Samples a visible normal, with pdf masking x distribution x cosine: Dupuy and Benyoub, "Sampling Visible GGX
  // Normals with Spherical Caps" (2023).
  WARPATH_FUNCTION Vec3 visible_normal(Vec3 out, Vec2 u) const {
    const Vec3 view = normalize<Math>(stretch(out));
    const float height = (1 - u.x) * (1 + view.z);  // above the cap's rim
    const float radius = safe_sqrt<Math>(1 - square(height - view.z));
    const Vec2 circle = Math::on_circle(u.y - 0.5F);
    return normalize<Math>(stretch({fmaf(radius, circle.x, view.x), fmaf(radius, circle.y, view.y), height}));
  }
};

inline constexpr float coat_reflectance = 0.04F;  // a clearcoat's F0

// The weight of F90 in Schlick's approximation.
WARPATH_FUNCTION float schlick_weight(float cosine) {
  const float rest = saturate(1 - cosine);
  return square(square(rest)) * rest;
}

// Refraction at a boundary. `eta` is the far side's refractive index, relative to the near side's.
struct Refraction {
  float cosine;       // on the far side; 0 under total reflection
  float reflectance;  // by Fresnel's equations, unpolarised

  template <typename Math>
  static WARPATH_FUNCTION Refraction of(float cosine, float eta) {
    const float scaled = safe_sqrt<Math>(fmaf(cosine, cosine, fmaf(eta, eta, -1)));  // eta x the far cosine
    if (scaled <= 0) return {0, 1};
    const float across = Math::divide(cosine - scaled, cosine + scaled);
    const float along = Math::divide(square(eta) * cosine - scaled, square(eta) * cosine + scaled);
    return {Math::divide(scaled, eta), 0.5F * (square(across) + square(along))};
  }

  template <typename Math>
  WARPATH_FUNCTION Vec3 direction(Vec3 out, Vec3 normal, float eta) const {
    const float inverse = Math::reciprocal(eta);
    return madd(normal, fmaf(dot(out, normal), inverse, -cosine), out * -inverse);
  }
};

// The white sheen lobe, without the cosine: Conty Estevez and Kulla's distribution (2017) with Neubelt and Pettineo's
// visibility (2013), as KHR_materials_sheen allows.
template <typename Math>
WARPATH_FUNCTION float sheen_lobe(Vec3 out, Vec3 in, float roughness) {
  const Vec3 half = normalize<Math>(out + in);
  const float exponent = Math::reciprocal(square(roughness));
  const float sine_squared = max(fmaf(half.x, half.x, square(half.y)), 1e-20F);
  const float distribution =
      (2 + exponent) * (0.5F * inverse_pi) * Math::exp2(0.5F * exponent * Math::log2(sine_squared));
  return Math::divide(distribution, 4 * (out.z + in.z - out.z * in.z));
}

// Smoother sheen has a rim that is too narrow for the albedo tables and for uniform sampling.
inline constexpr float min_sheen_roughness = 0.1875F;

}  // namespace warpath
