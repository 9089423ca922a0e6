// What the lobes of a BSDF answer with.
#pragma once

#include "megakernel/shade/frame.h"

namespace warpath {

// For one pair of directions.
struct Scattering {
  Vec3 value{};       // the BSDF times the cosine towards the light
  float density = 0;  // with which sampling picks that direction, per solid angle

  // Adds a lobe that is sampled with that `chance`.
  WARPATH_FUNCTION void add(const Scattering& lobe, float chance) {
    value += lobe.value;
    density = fmaf(lobe.density, chance, density);
  }
};

// A direction that one lobe has picked, in that lobe's frame.
struct Proposal {
  Vec3 in{};
  bool valid = false;  // false if it fell on the wrong side of the surface
  bool sharp = false;  // from a perfect mirror or refractor, which has no density
  Vec3 weight{};       // if sharp: the share of light that takes this way, over its chance within the lobe
};

// Tilts a shading normal just enough that a mirror would send `out` above the real surface. Otherwise the viewer could
// stand behind it, which blackens the rims of smooth-shaded objects (Keller et al., "The Iray Light Transport
// Simulation and Rendering System", 2017).
template <typename Math>
WARPATH_FUNCTION Vec3 facing_normal(Vec3 normal, Vec3 geometric, Vec3 out) {
  const Vec3 mirrored = reflect(out, normal);
  const float shortfall = clamp(0.9F * dot(out, geometric), 1e-4F, 0.01F) - dot(mirrored, geometric);
  if (shortfall <= 0) return normal;
  return normalize<Math>(out + normalize<Math>(madd(geometric, shortfall, mirrored)));
}

// The viewer in a lobe's frame, kept above its horizon against rounding.
WARPATH_FUNCTION Vec3 viewer_in(const Frame& frame, Vec3 out) {
  const Vec3 local = frame * out;
  return {local.x, local.y, max(local.z, 1e-6F)};
}

}  // namespace warpath
