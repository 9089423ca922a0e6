// The thresholds that a launch has unless it is given others.
#pragma once

#include "megakernel/schedule/common/tuning.h"

namespace warpath {

// The fastest on an H100; docs/tuning.md has the measurements. The more shading costs, the longer it waits for a full
// warp.
inline constexpr WarpTuning matte_tuning{.refill = 12, .shade = 8, .leaf = 8, .triangle = 10};
inline constexpr WarpTuning opaque_tuning{.refill = 16, .shade = 24, .leaf = 6, .triangle = 6};
inline constexpr WarpTuning rich_tuning{.refill = 10, .shade = 24, .leaf = 3, .triangle = 6};
inline constexpr WarpTuning many_lights_tuning{.refill = 4, .shade = 28, .leaf = 2, .triangle = 6};

inline constexpr WarpTuning exchange_tuning{.refill = 27, .shade = 22, .leaf = 13, .triangle = 8, .min_rays = 28};

// Under motion blur each round begins by interpolating any instances that move, so rounds are longer.
inline constexpr WarpTuning blurred_exchange_tuning{
    .refill = 22, .shade = 22, .leaf = 10, .triangle = 8, .min_rays = 28};

// A matte kernel without instances takes two node steps between votes.
inline constexpr int matte_exchange_leaf = 17;

// Of that kernel's warps, those that only shade. Longer kernels have none: their warps run short of rays at the same
// time, and shade together.
inline constexpr double matte_shading_share = 5.0 / 32;

inline constexpr WarpTuning grid_tuning{.refill = 4, .shade = 32, .leaf = 4, .triangle = 6};
inline constexpr WarpTuning wave_tuning{.refill = 18, .leaf = 8, .triangle = 6};

// Aila and Laine's rules: every loop runs until no lane needs it, and no ray is replaced.
inline constexpr WarpTuning classic_tuning{.refill = 1, .shade = 1, .leaf = 1, .triangle = 1, .replace_paths = false};

}  // namespace warpath
