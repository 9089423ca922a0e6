#include "host/scene/voxel_grid.h"

#include <tbb/parallel_for.h>

#include "host/scene/transform.h"

namespace warpath {

Double3 sample_grid(const VoxelGrid& grid, const Double3& point) {
  Double3 place{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    place[axis] = std::fmin(std::fmax(point[axis] * grid.size[axis] - 0.5, 0), grid.size[axis] - 1);
  Double3 sum{};
  for (unsigned corner = 0; corner < 8; ++corner) {
    double weight = 1;
    std::size_t voxel = 0;
    for (const std::size_t axis : {2, 1, 0}) {
      const auto below = static_cast<std::size_t>(place[axis]);
      const double rest = place[axis] - static_cast<double>(below);
      const unsigned step = corner >> axis & 1U;
      weight *= step != 0 ? rest : 1 - rest;
      voxel = voxel * grid.size[axis] + below + step;
    }
    if (weight == 0) continue;  // as for every corner beyond the grid
    for (std::size_t i = 0; i < 3; ++i) sum[i] += weight * grid.values[voxel * grid.channels + i % grid.channels];
  }
  return sum;
}

VoxelGrid make_grid(const GridSize& size, std::uint32_t channels,
                    const std::function<Double3(const Double3&)>& value_at) {
  const std::size_t rows = std::size_t{size[1]} * size[2];
  VoxelGrid grid{size, channels, std::vector<float>(rows * size[0] * channels)};
  const auto centre = [&](std::size_t index, std::size_t axis) {
    return (static_cast<double>(index) + 0.5) / size[axis];
  };
  tbb::parallel_for(std::size_t{0}, rows, [&](std::size_t row) {
    for (std::size_t x = 0; x < size[0]; ++x) {
      const Float3 value = narrow(value_at({centre(x, 0), centre(row % size[1], 1), centre(row / size[1], 2)}));
      std::copy_n(value.begin(), channels, &grid.values[(row * size[0] + x) * channels]);
    }
  });
  return grid;
}

}  // namespace warpath
