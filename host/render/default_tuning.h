// The thresholds that a launch has unless it is given others.
#pragma once

#include "megakernel/schedule/tuning.h"

namespace warpath {

// The fastest on an H100 for the matte kernel, and for the others; docs/tuning.md has the measurements.
inline constexpr WarpTuning matte_tuning{.refill = 22, .shade = 13, .leaf = 8, .triangle = 6};
inline constexpr WarpTuning rich_tuning{.refill = 12, .shade = 18, .leaf = 6, .triangle = 6};

inline constexpr WarpTuning grid_tuning{.refill = 8, .shade = 32, .leaf = 4, .triangle = 4};
inline constexpr WarpTuning wave_tuning{.refill = 24, .leaf = 8, .triangle = 6};

// Aila and Laine's rules: every loop runs until no lane needs it, and no ray is replaced.
inline constexpr WarpTuning classic_tuning{.refill = 1, .shade = 1, .leaf = 1, .triangle = 1, .replace_paths = false};

}  // namespace warpath
