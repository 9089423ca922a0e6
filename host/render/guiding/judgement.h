// Judging from a pilot's paths whether a view should be guided. Nothing here depends on the clock.
#pragma once

#include <span>

#include "host/backend/pilot_task.h"

namespace warpath {

// What a few unguided paths show of a view.
struct Probe {
  bool may_gain;       // from a guide
  bool is_rarely_lit;  // so that the gain is large
  double vertices_a_path;
  float scale;  // as PilotView::scale
};

Probe probe_of(std::span<const PilotPath> paths);

// Whether the guided paths are noisier for each ray than the unguided ones, by more than so few can be by chance.
bool guide_does_harm(std::span<const PilotPath> unguided, std::span<const PilotPath> guided, double scale);

}  // namespace warpath
