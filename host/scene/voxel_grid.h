// Reading and making VoxelGrids on the host.
#pragma once

#include <functional>

#include <warpath/scene.h>

namespace warpath {

using GridSize = std::array<std::uint32_t, 3>;

// At a point of the unit cube, interpolated as the renderer does. One channel stands for all three.
Double3 sample_grid(const VoxelGrid& grid, const Double3& point);

// `value_at` gets each voxel's centre in the unit cube, and is called from many threads.
VoxelGrid make_grid(const GridSize& size, std::uint32_t channels,
                    const std::function<Double3(const Double3&)>& value_at);

}  // namespace warpath
