// Float grids of NanoVDB files, version 32, as dense grids. Every offset is checked, which NanoVDB's own reader omits.
#pragma once

#include "host/import/description/media.h"

namespace warpath::import::pbrt {

// The grid's active voxels, and one more on each side. Nothing if the file has no grid of that name.
std::optional<PlacedGrid> read_nanovdb(std::string_view file, std::string_view name);

}  // namespace warpath::import::pbrt
