// Dispersion, as in KHR_materials_dispersion. A path that meets it carries one wavelength from then on.
#pragma once

#include "bvh/math/policy.h"
#include "megakernel/scene/material_records.h"

namespace warpath {

struct Wavelength {
  float u;  // uniform from 0 to 1, for 430 to 670 nanometres

  // Three overlapping ramps. Each channel has the mean 1, so white stays white.
  WARPATH_FUNCTION Vec3 color() const {
    const float red = saturate(fmaf(u, 3, -1.5F));
    const float blue = saturate(fmaf(u, -3, 1.5F));
    return Vec3{red, 1 - red - blue, blue} * 3;
  }

  // Cauchy's equation. `ior` holds at the d line, and `dispersion` is 20 over the Abbe number.
  template <typename Math>
  WARPATH_FUNCTION float index_in(float ior, float dispersion) const {
    constexpr float d_line = 1 / (587.56F * 587.56F);
    constexpr float f_to_c = 1 / (486.13F * 486.13F) - 1 / (656.27F * 656.27F);
    const float shift = (Math::reciprocal(square(mix(430.0F, 670.0F, u))) - d_line) * (1 / f_to_c);
    // The contrast keeps its sign, however strong the dispersion.
    const float contrast = (ior - 1) * max(fmaf(shift, dispersion * 0.05F, 1), 0.0F);
    return clamp(1 + copysignf(max(fabsf(contrast), min_ior_contrast), ior - 1), 1 / max_ior, max_ior);
  }
};

}  // namespace warpath
