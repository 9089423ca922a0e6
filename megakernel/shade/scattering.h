// The results of evaluating and of sampling a BSDF's lobes.
#pragma once

#include "megakernel/shade/frame.h"

namespace warpath {

// A BSDF's value and pdf for one pair of directions.
struct BsdfValue {
  Vec3 value{};   // the BSDF times the cosine towards the light
  float pdf = 0;  // of sampling that direction, per solid angle

  // Adds a lobe that is chosen with probability `pmf`.
  WARPATH_FUNCTION void add(const BsdfValue& lobe, float pmf) {
    value += lobe.value;
    pdf = fmaf(lobe.pdf, pmf, pdf);
  }
};

// A direction sampled from one lobe, in that lobe's frame.
struct LobeSample {
  Vec3 in{};
  bool valid = false;  // false if it fell on the wrong side of the surface
  bool delta = false;  // from a perfect mirror or refractor, which has no pdf
  Vec3 weight{};       // if delta: the fraction of light that goes this way, over its probability
};

// Tilts a shading normal just enough that `out` reflects to above the geometric surface. Otherwise the viewer could be
// behind the normal, which blackens the silhouettes of smooth-shaded objects (Keller et al., "The Iray Light Transport
// Simulation and Rendering System", 2017).
template <typename Math>
WARPATH_FUNCTION Vec3 facing_normal(Vec3 normal, Vec3 geometric, Vec3 out) {
  const Vec3 mirrored = reflect(out, normal);
  const float shortfall = clamp(0.9F * dot(out, geometric), 1e-4F, 0.01F) - dot(mirrored, geometric);
  if (shortfall <= 0) return normal;
  return normalize<Math>(out + normalize<Math>(madd(geometric, shortfall, mirrored)));
}

// The outgoing direction in a lobe's frame, clamped to above the horizon against rounding.
WARPATH_FUNCTION Vec3 local_outgoing(const Frame& frame, Vec3 out) {
  const Vec3 local = frame * out;
  return {local.x, local.y, max(local.z, 1e-6F)};
}

}  // namespace warpath
