// Single scattering off GGX microfacets, with Schlick's Fresnel term. It serves metals, the specular reflection of
// dielectrics, clearcoat and, mirrored through the surface, thin glass.
#pragma once

#include "megakernel/shade/microfacet.h"
#include "megakernel/shade/scattering.h"

namespace warpath {

struct GlossyLobe {
  Vec3 head_on{};
  Vec3 grazing{};

  WARPATH_FUNCTION Vec3 fresnel(float cosine) const { return mix(head_on, grazing, schlick_weight(cosine)); }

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
