// The cosine lobe about a shading normal.
//
// A normal map tilts part of the lobe into the surface. Rays sent there would hit the surface again, and it would light
// itself; dropping them would darken it. So that part is mirrored to above the horizon.
#pragma once

#include "megakernel/scene/features.h"
#include "megakernel/shade/frame.h"

namespace warpath {

struct CosineLobe {
  Vec3 normal{};
  Vec3 horizon{};  // the normal without its map; zero if nothing is to be mirrored

  struct Cosines {
    float direct;
    float mirrored;  // of the direction's mirror image
  };

  template <typename Kernel>
  WARPATH_FUNCTION Cosines cosines(Vec3 in) const {
    const float direct = max(dot(in, normal), 0.0F);
    if (!Kernel::has(feature::normal_maps)) return {direct, 0};
    const float height = dot(in, horizon);
    return height < 0 ? Cosines{0, 0} : Cosines{direct, mirrored_cosine(direct, height)};
  }

  struct Sample {
    Vec3 in;
    float pdf;
  };

  template <typename Kernel>
  WARPATH_FUNCTION Sample sample(Vec2 u) const {
    using Math = typename Kernel::Math;
    const Vec3 local = sample_cosine_hemisphere<Math>(u);
    const Vec3 in = transposed_times(frame_around<Math>(normal), local);
    if (!Kernel::has(feature::normal_maps)) return {in, local.z * inverse_pi};
    const float height = dot(in, horizon);
    return {height < 0 ? madd(horizon, -2 * height, in) : in,
            (local.z + mirrored_cosine(local.z, height)) * inverse_pi};
  }

 private:
  WARPATH_FUNCTION float mirrored_cosine(float cosine, float height) const {
    return height == 0 ? 0 : max(fmaf(-2 * height, dot(normal, horizon), cosine), 0.0F);
  }
};

}  // namespace warpath
