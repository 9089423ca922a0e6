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
  double cubed_deviation = 0;  // over `variance`, the size of the events that make up the noise
  double stray_variance = 0;   // the variance that might as well have struck elsewhere: not a lamp's edge or a glint
  double stray_cubed_deviation = 0;
  double largest_difference = 0;
  double largest_variance = 0;

  TileSums& operator+=(const TileSums& other);
};

// What the 3x3 tiles around one say of the noise in it.
struct Surroundings {
  double pixels = 0;
  double pixel_variance = 0;
  double mean_variance = 0;  // of their mean, or of the mean of any larger surroundings if that is greater
};

struct TileGrid {
  std::size_t side = 0;  // of a tile, in pixels
  std::size_t columns = 0;
  std::size_t rows = 0;
  std::vector<TileSums> tiles;
  std::vector<Surroundings> surroundings;  // empty in the finest grid

  // Of two by two tiles, or as many as there are.
  TileSums sum_from(std::size_t column, std::size_t row) const;
};

// At least two grids, each with tiles twice as large as the last, up to one tile for the whole image.
std::vector<TileGrid> sum_tiles(const ImagePair& pair, const Noise& noise, int channel);

}  // namespace warpath
