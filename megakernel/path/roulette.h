// Russian roulette.
#pragma once

#include "megakernel/path/path.h"

namespace warpath {

// Returns whether the path goes on. `survival` is at most 1.
template <typename Math>
WARPATH_FUNCTION bool survives(Path& path, float survival, std::uint32_t dimension) {
  if (!(unit_float(path.sampler.white(dimension)) < survival)) return false;
  path.throughput *= Math::reciprocal(survival);
  return true;
}

// At a surface, before Path::bounces counts it. `pdf` is the BSDF sample's.
template <typename Kernel>
WARPATH_FUNCTION bool survives_bounce(const RouletteRule& rule, Path& path, float pdf) {
  float survival = max_component(path.throughput);
  if (path.bounces + 1 < rule.first_bounce) return survival > 0;
  if (Kernel::has(feature::solid_glass | feature::guiding)) survival *= path.media.roulette_factor;
  survival *= rule.scale;
  if (path.bounces + 1 >= rule.first_capped_bounce) {
    survival = min(survival, RouletteRule::cap);
  } else if (survival > 0) {
    survival = rule.spares_sharp_bounces && !(pdf > 0 && pdf < 1) ? 1 : min(survival, 1.0F);
  }
  return survives<typename Kernel::Math>(path, survival, path.dimension(Dimension::roulette));
}

}  // namespace warpath
