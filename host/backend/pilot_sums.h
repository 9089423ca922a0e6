// What a pilot's paths add up. The sums are integers, so that the order of the paths cannot change a bit.
#pragma once

#include "megakernel/scene/guide_records.h"
#include "megakernel/warp/atomic.h"

namespace warpath {

// Values are relative to the view's mean radiance.
struct PilotSum {
  static constexpr float unit = 0x1p16F;

  std::uint64_t word;

  WARPATH_FUNCTION void add(float value) {
    if (value > 0) atomic_add(&word, static_cast<std::uint64_t>(min(value, 0x1p24F) * unit));
  }
  WARPATH_FUNCTION float value() const { return static_cast<float>(word) * (1 / unit); }
};

// For lights and the sky, a sum is the second moment of what that choice finds, and the best probability is in
// proportion to its root. Bounces find too noisy a light for that, so theirs is the first moment.
struct CellSums {
  static constexpr std::uint32_t side = DirectionTable::side;
  static constexpr int shares = 4;

  static WARPATH_FUNCTION float share(int index) { return 0.2F * static_cast<float>(index); }

  struct Table {
    PilotSum bins[side][side];
    float row_weights[side];  // for GuideBuildTask
  };

  PilotSum groups[light_group::count];
  Table sky, bounces;
  PilotSum moments[shares];  // of the bounces, had each share() of them been guided
};

}  // namespace warpath
