// Single scattering off GGX microfacets, with Schlick's Fresnel term. It serves metals, the specular reflection of
// dielectrics, clearcoat and, mirrored through the surface, thin glass.
#pragma once

#include "megakernel/shade/microfacet.h"
#include "megakernel/shade/scattering.h"

namespace warpath {

struct GlossyLobe {
  Vec3 head_on{};
  Vec3 grazing{};
  bool has_dip = false;
  Vec3 dip{};

  // Scales the reflectance of a metal, which has that `weight` in the lobe, by `tint` at a cosine of 1/7. This is the
  // F82-tint model of Kutz, Hasan and Edmondson, "Novel aspects of the Adobe Standard Material" (2021).
  WARPATH_FUNCTION void tint_edge(Vec3 color, float weight, Vec3 tint) {
    constexpr float fifth_power = 7776.0F / 16807;  // of 6/7
    has_dip = true;
    dip = mix(color, splat(1), fifth_power) * (splat(1) - tint) * (weight * (49 / (6 * fifth_power)));
  }

  WARPATH_FUNCTION Vec3 fresnel(float cosine) const {
    const Vec3 schlick = mix(head_on, grazing, schlick_weight(cosine));
    return has_dip ? max(madd(dip, schlick_weight(cosine) * cosine * (cosine - 1), schlick), splat(0)) : schlick;
  }

  // From an entry of table::ggx.
  WARPATH_FUNCTION Vec3 albedo(Vec2 entry) const { return madd(head_on, entry.x, grazing * entry.y); }

  template <typename Math>
  WARPATH_FUNCTION BsdfValue evaluate(const Ggx<Math>& ggx, Vec3 out, Vec3 in) const {
    if (ggx.smooth() || in.z <= 0) return {};
    const Vec3 half = normalize<Math>(out + in);
    const float pdf = 0.25F * ggx.distribution(half);
    return {fresnel(dot(out, half)) * (pdf * ggx.shadowing(out, in)), pdf * ggx.masking(out)};
  }

  template <typename Math>
  WARPATH_FUNCTION LobeSample sample_lobe(const Ggx<Math>& ggx, Vec3 out, Vec2 u) const {
    if (ggx.smooth()) return {{-out.x, -out.y, out.z}, true, true, fresnel(out.z)};
    const Vec3 in = reflect(out, ggx.visible_normal(out, u));
    return {in, in.z > 0};
  }
};

}  // namespace warpath
