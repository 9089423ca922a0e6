// Dividing space into a guide's cells, so that each gets enough of the pilot's vertices to learn from.
#pragma once

#include <vector>

#include "host/backend/pilot_task.h"

namespace warpath {

struct ViewCells {
  GuideGrid grid;  // its first slot, cell and sample are the caller's to set
  std::vector<std::uint32_t> slots;
  std::uint32_t count;
};

// Makes up to about `wanted` cells. They are small where `points` are dense.
ViewCells place_cells(std::vector<PilotPoint> points, std::uint32_t wanted);

}  // namespace warpath
