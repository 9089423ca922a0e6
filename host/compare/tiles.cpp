#include "host/compare/tiles.h"

#include <algorithm>
#include <cmath>

namespace warpath {
namespace {

TileGrid make_grid(const ImagePair& pair, std::size_t side) {
  TileGrid grid{side, (pair.width + side - 1) / side, (pair.height + side - 1) / side};
  grid.tiles.resize(grid.columns * grid.rows);
  return grid;
}

TileGrid sum_pixels(const ImagePair& pair, const Noise& noise, int channel) {
  TileGrid grid = make_grid(pair, smallest_tile_side);
  for_each_index(grid.rows, [&](std::size_t row) {
    for (std::size_t y = row * grid.side; y < std::min<std::size_t>((row + 1) * grid.side, pair.height); ++y) {
      for (std::size_t x = 0, at = y * pair.width; x < pair.width; ++x, ++at) {
        const double reference = pair.reference[channel][at];
        const double difference = pair.test[channel][at] - reference;
        if (!std::isfinite(difference)) continue;
        const double variance = noise.variance[channel][at];
        grid.tiles[row * grid.columns + x / smallest_tile_side] +=
            {.pixels = 1,
             .difference = difference,
             .reference = reference,
             .rounding = noise.rounding_of(reference),
             .variance = variance,
             .predicted = noise.predicted[channel].empty() ? 0 : noise.predicted[channel][at],
             .cubed_deviation = variance * std::sqrt(variance),
             .largest_difference = std::abs(difference),
             .largest_variance = variance};
      }
    }
  });
  return grid;
}

// A firefly is bright in one image only. A tile that is far brighter than the median in both images shows an emitter or
// a highlight. Its noise does not predict that of other tiles, so it is damped.
void estimate_firefly_variance(TileGrid& grid) {
  const auto level = [](const TileSums& tile) {
    return std::min(tile.reference, tile.reference + tile.difference) / std::max(tile.pixels, 1.0);
  };
  std::vector<double> levels;
  for (const TileSums& tile : grid.tiles) {
    if (level(tile) > 0) levels.push_back(level(tile));
  }
  const auto middle = levels.begin() + std::ssize(levels) / 2;
  std::ranges::nth_element(levels, middle);
  const double bright = levels.empty() ? 0 : 4 * *middle;
  for (TileSums& tile : grid.tiles) {
    const double damping = level(tile) > bright ? bright / level(tile) : 1;
    tile.firefly_variance = damping * damping * tile.variance;
    tile.firefly_cubed_deviation = damping * damping * damping * tile.cubed_deviation;
  }
}

void measure_neighbourhoods(TileGrid& grid, const TileGrid* coarser) {
  grid.neighbourhoods.resize(grid.tiles.size());
  for (std::size_t row = 0; row < grid.rows; ++row) {
    for (std::size_t column = 0; column < grid.columns; ++column) {
      double pixels = 0;
      double variance = 0;
      for (std::size_t y = row == 0 ? 0 : row - 1; y < std::min(row + 2, grid.rows); ++y) {
        for (std::size_t x = column == 0 ? 0 : column - 1; x < std::min(column + 2, grid.columns); ++x) {
          pixels += grid.tiles[y * grid.columns + x].pixels;
          variance += grid.tiles[y * grid.columns + x].firefly_variance;
        }
      }
      pixels = std::max(pixels, 1.0);
      const double wider = coarser ? coarser->neighbourhoods[row / 2 * coarser->columns + column / 2].mean_variance : 0;
      grid.neighbourhoods[row * grid.columns + column] = {pixels, variance / pixels,
                                                          std::max(wider, variance / (pixels * pixels))};
    }
  }
}

}  // namespace

TileSums& TileSums::operator+=(const TileSums& other) {
  pixels += other.pixels;
  difference += other.difference;
  reference += other.reference;
  rounding += other.rounding;
  variance += other.variance;
  predicted += other.predicted;
  cubed_deviation += other.cubed_deviation;
  firefly_variance += other.firefly_variance;
  firefly_cubed_deviation += other.firefly_cubed_deviation;
  largest_difference = std::max(largest_difference, other.largest_difference);
  largest_variance = std::max(largest_variance, other.largest_variance);
  return *this;
}

TileSums TileGrid::sum_from(std::size_t column, std::size_t row) const {
  TileSums sums;
  for (std::size_t y = row; y < std::min(row + 2, rows); ++y) {
    for (std::size_t x = column; x < std::min(column + 2, columns); ++x) sums += tiles[y * columns + x];
  }
  return sums;
}

std::vector<TileGrid> sum_tiles(const ImagePair& pair, const Noise& noise, int channel) {
  std::vector<TileGrid> grids;
  grids.push_back(sum_pixels(pair, noise, channel));
  estimate_firefly_variance(grids[0]);
  do {
    TileGrid grid = make_grid(pair, 2 * grids.back().side);
    for (std::size_t at = 0; at < grid.tiles.size(); ++at) {
      grid.tiles[at] = grids.back().sum_from(2 * (at % grid.columns), 2 * (at / grid.columns));
    }
    grids.push_back(std::move(grid));
  } while (grids.back().tiles.size() > 1);
  for (std::size_t level = grids.size() - 1; level > 0; --level) {
    measure_neighbourhoods(grids[level], level + 1 < grids.size() ? &grids[level + 1] : nullptr);
  }
  return grids;
}

}  // namespace warpath
