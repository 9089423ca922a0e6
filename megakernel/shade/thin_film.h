// Interference in a thin film, as in KHR_materials_iridescence: Belcour and Barla, "A Practical Extension to Microfacet
// Theory for the Modeling of Varying Iridescence" (2017). The film has air above it.
#pragma once

#include "megakernel/shade/microfacet.h"

namespace warpath {

// The linear Rec. 709 colour of the spectrum cos(2 pi x `path_difference` / wavelength), in nanometres. The paper fits
// the CIE's three curves with four Gaussians, whose Fourier transforms these are. A difference of zero gives white.
template <typename Math>
WARPATH_FUNCTION Vec3 fringe_color(float path_difference) {
  const auto gaussian = [&](float wavelength, float decay) {
    const float turns = path_difference * (1 / wavelength);
    return Math::on_circle(turns - rintf(turns)).x * Math::exp2(-decay * square(path_difference));
  };
  const Vec3 xyz{mix(gaussian(594.9F, 2.465e-7F), gaussian(446.4F, 2.579e-7F), 0.154F), gaussian(557.0F, 5.299e-7F),
                 gaussian(452.8F, 3.766e-7F)};
  return Matrix3{{2.6897F, -1.2759F, -0.4138F}, {-1.0221F, 1.9783F, 0.0438F}, {0.0612F, -0.2245F, 1.1633F}} * xyz;
}

struct ThinFilm {
  float weight = 0;
  float ior = 1;
  float thickness = 0;  // in nanometres

  // The reflectance of the film over a base that reflects `base` head on: the first orders of Airy's series.
  template <typename Math>
  WARPATH_FUNCTION Vec3 reflectance(Vec3 base, float cosine) const {
    constexpr int orders = 3;
    const auto fresnel = [](float near, float far, float at) {
      return mix(square(Math::divide(far - near, far + near)), 1, schlick_weight(at));
    };
    const float inner_cosine = safe_sqrt<Math>(1 - Math::divide(1 - square(cosine), square(ior)));
    const float top = min(fresnel(1, ior, cosine), 0.9999F);
    Vec3 fringes[orders];
    for (int order = 0; order < orders; ++order) {
      fringes[order] = fringe_color<Math>(static_cast<float>(order + 1) * 2 * ior * thickness * inner_cosine);
    }
    const auto channel = [&](int axis) {
      const float root = Math::sqrt(min(base[axis], 0.9999F));
      const float base_ior = Math::divide(1 + root, 1 - root);
      const float bottom = fresnel(ior, base_ior, inner_cosine);
      const float beneath = Math::divide(square(1 - top) * bottom, 1 - top * bottom);
      // Reflection off a denser medium turns the phase by half a period.
      const float ratio = copysignf(Math::sqrt(top * bottom), ior - base_ior);
      float amplitude = 2 * (beneath - (1 - top));
      float sum = top + beneath;
      for (const Vec3& fringe : fringes) {
        amplitude *= ratio;
        sum = fmaf(amplitude, fringe[axis], sum);
      }
      return saturate(sum);
    };
    return {channel(0), channel(1), channel(2)};
  }

  // The F0 with which Schlick's term gives the film's reflectance for this view. The lobes, their albedo tables and the
  // light that they leave for the layers beneath then need nothing new.
  template <typename Math>
  WARPATH_FUNCTION Vec3 equivalent_head_on(Vec3 base, float cosine) const {
    const float grazing = schlick_weight(max(cosine, 0.02F));
    const Vec3 head_on = (reflectance<Math>(base, max(cosine, 0.02F)) - splat(grazing)) * Math::reciprocal(1 - grazing);
    return mix(base, max(head_on, splat(0)), weight);
  }
};

}  // namespace warpath
