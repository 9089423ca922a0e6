// Henyey and Greenstein's phase function. Directions are those in which the path travels.
#pragma once

#include "megakernel/shade/frame.h"

namespace warpath {

template <typename Math>
struct HenyeyGreenstein {
  float anisotropy;

  // The value is also the pdf of sample().
  WARPATH_FUNCTION float value(float cosine) const {
    const float g = anisotropy;
    // This form of 1 + g^2 - 2 g cosine keeps its precision at the peak.
    const float base = fmaf(2 * fabsf(g), max(1 - (g < 0 ? -cosine : cosine), 0.0F), square(1 - fabsf(g)));
    return Math::divide(0.25F * inverse_pi * fmaf(-g, g, 1), base * Math::sqrt(base));
  }

  WARPATH_FUNCTION Vec3 sample(Vec3 direction, Vec2 u) const {
    // The inverse CDF, rearranged so that it does not divide by g.
    const float g = anisotropy;
    const float below = fmaf(2 * g, u.x, 1 - g);
    const float versine = Math::divide(2 * square(1 - g) * (1 - u.x) * fmaf(g, u.x, 1), square(below));
    const float sine = safe_sqrt<Math>(versine * (2 - versine));
    const Vec2 circle = Math::on_circle(u.y - 0.5F);
    return normalize<Math>(
        transposed_times(frame_around<Math>(direction), {sine * circle.x, sine * circle.y, 1 - versine}));
  }
};

}  // namespace warpath
