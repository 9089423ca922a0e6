#include "host/image/fireflies.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/image/planes.h"

namespace warpath {
namespace {

constexpr std::size_t radius = 2;

// A firefly's relMSE is underestimated by more than this factor, so it is about twice as bright as it should be.
constexpr double min_ratio = 4;

double denominator(double value) { return value * value + 0.01; }

double mean_of_neighbours(const Image& image, Plane values, std::size_t x, std::size_t y) {
  double sum = 0;
  double count = 0;
  for (std::size_t row = y - std::min(y, radius); row <= y + radius && row < image.height; ++row) {
    for (std::size_t column = x - std::min(x, radius); column <= x + radius && column < image.width; ++column) {
      if (row == y && column == x) continue;
      sum += values[row * image.width + column];
      ++count;
    }
  }
  return count == 0 ? 0 : sum / count;
}

double sum_row(const Image& image, Plane values, Plane variances, std::size_t y) {
  double sum = 0;
  for (std::size_t x = 0; x < image.width; ++x) {
    const double mean = values[y * image.width + x];
    const double variance = variances[y * image.width + x];
    const auto is_far_below = [&](double value) { return min_ratio * denominator(value) < denominator(mean); };
    const double dimmer_half = mean - std::sqrt(variance);
    if (!is_far_below(dimmer_half)) continue;
    const double expected = std::max(dimmer_half, mean_of_neighbours(image, values, x, y));
    if (is_far_below(expected)) sum += variance / denominator(expected) - variance / denominator(mean);
  }
  return sum;
}

}  // namespace

double firefly_relmse(const Image& image) {
  const ColourPlanes colour = colour_of(image);
  std::vector<double> rows(image.height);
  for (std::size_t channel = 0; channel < colour.size(); ++channel) {
    const Plane variances = plane_of(image, variance_names[channel]);
    for_each_index(image.height, [&](std::size_t y) { rows[y] += sum_row(image, colour[channel], variances, y); });
  }
  return std::accumulate(rows.begin(), rows.end(), 0.0) / (3 * static_cast<double>(count_pixels(image)));
}

}  // namespace warpath
