// Sums of the difference and of its noise over square tiles of one channel, at every power of two from 4 pixels up.
#pragma once

#include <cstddef>
#include <vector>

#include "host/compare/noise.h"
#include "host/compare/pair.h"

namespace warpath {

inline constexpr std::size_t smallest_tile_side = 4;

struct TileSums {
  double pixels = 0;
  double difference = 0;
  double reference = 0;
  double rounding = 0;  // the part of `difference` that rounding may explain
  double variance = 0;
  double predicted = 0;
  double cubed_deviation = 0;   // divided by `variance`, the typical size of the samples that cause the noise
  double firefly_variance = 0;  // the part of `variance` that is not due to an emitter's edge or a highlight
  double firefly_cubed_deviation = 0;
  double largest_difference = 0;
  double largest_variance = 0;

  TileSums& operator+=(const TileSums& other);
};

// The noise of the 3x3 tiles centred on a tile.
struct Neighbourhood {
  double pixels = 0;
  double pixel_variance = 0;
  double mean_variance = 0;  // of their mean, or of the mean of any larger neighbourhood if that is greater
};

struct TileGrid {
  std::size_t side = 0;  // of a tile, in pixels
  std::size_t columns = 0;
  std::size_t rows = 0;
  std::vector<TileSums> tiles;
  std::vector<Neighbourhood> neighbourhoods;  // empty in the finest grid

  // The sums of the 2x2 tiles that start there, clipped to the grid.
  TileSums sum_from(std::size_t column, std::size_t row) const;
};

// At least two grids, each with tiles twice as large as the last, up to one tile for the whole image.
std::vector<TileGrid> sum_tiles(const ImagePair& pair, const Noise& noise, int channel);

}  // namespace warpath
