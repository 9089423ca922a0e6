#include "host/render/guiding/cells.h"

#include <algorithm>
#include <bit>

namespace warpath {
namespace {

// The smallest cubes are as small as they can be while full ones hold this share of the points.
constexpr double finest_share = 0.25;

// Sizes fall by a quarter of an octave, from the extent of the points.
constexpr int sizes = 64;
constexpr float size_step = 0.84089642F;

template <typename Value>
float quantile(const std::vector<PilotPoint>& points, double share, const Value& value) {
  std::vector<float> values(points.size());
  std::ranges::transform(points, values.begin(), value, &PilotPoint::position);
  const auto nth = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, nth);
  return *nth;
}

// Cubes that share a slot are counted together.
std::vector<std::uint32_t> count_by_slot(const std::vector<PilotPoint>& points, const GuideGrid& grid,
                                         std::uint32_t level) {
  std::vector<std::uint32_t> counts(grid.slot_mask + 1);
  for (const PilotPoint& point : points)
    ++counts[GuideCube(grid, point.position, point.facing).key(level) & grid.slot_mask];
  return counts;
}

GuideGrid choose_grid(const std::vector<PilotPoint>& points, std::uint32_t least) {
  const auto median = [&](int axis) { return quantile(points, 0.5, [&](Vec3 at) { return at[axis]; }); };
  const Vec3 middle{median(0), median(1), median(2)};
  const float extent = max(quantile(points, 0.9, [&](Vec3 at) { return max_component(abs(at - middle)); }), 1e-20F);
  const auto grid_of = [&](int steps) {
    float size = 2 * extent;
    while (steps-- > 0) size *= size_step;
    // The offset keeps a wall through the middle from lying between two cubes.
    return GuideGrid{.origin = middle - splat(0.37F * size),
                     .inverse_size = 1 / size,
                     .slot_mask = std::bit_ceil(static_cast<std::uint32_t>(2 * points.size())) - 1};
  };
  int steps = 0;
  for (int stride = sizes / 2; stride > 0; stride /= 2) {
    double held = 0;
    for (const std::uint32_t count : count_by_slot(points, grid_of(steps + stride), 0))
      held += count >= least ? count : 0;
    if (held >= finest_share * static_cast<double>(points.size())) steps += stride;
  }
  return grid_of(steps);
}

}  // namespace

ViewCells place_cells(std::vector<PilotPoint> points, std::uint32_t wanted) {
  ViewCells cells{.slots = {0}, .count = GuideGrid::facings};
  if (points.empty()) return cells;
  const std::uint32_t least = std::max(static_cast<std::uint32_t>(points.size()) / wanted, 4U);
  const GuideGrid& grid = cells.grid = choose_grid(points, least);
  cells.slots.resize(grid.slot_mask + 1);
  for (std::uint32_t level = 0; level < GuideGrid::levels; ++level) {
    const std::vector<std::uint32_t> counts = count_by_slot(points, grid, level);
    const std::uint32_t enough = level + 1 == GuideGrid::levels ? least / 2 : least;
    std::erase_if(points, [&](const PilotPoint& point) {
      const std::uint32_t key = GuideCube(grid, point.position, point.facing).key(level);
      std::uint32_t& slot = cells.slots[key & grid.slot_mask];
      if (slot == 0 && counts[key & grid.slot_mask] >= enough) slot = (key & 0xFFFF0000U) | cells.count++;
      return slot != 0 && (slot ^ key) >> 16 == 0;
    });
  }
  return cells;
}

}  // namespace warpath
