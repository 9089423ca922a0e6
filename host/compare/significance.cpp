#include "host/compare/significance.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <boost/math/special_functions/erf.hpp>

#include "host/compare/tiles.h"

namespace warpath {
namespace {

// Each test's fraction of the false alarm rate. By Bonferroni's rule it is divided evenly among the channels, and for
// tiles also among the tile sizes and the tiles of each size.
constexpr double whole_image_share = 0.45;
constexpr double tiles_share = 0.5;
constexpr double per_pixel_share = 0.05;

constexpr double max_emitter_to_mean_ratio = 1e4;  // assumed for an emitter smaller than a pixel
constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double z_of_90_percent = 1.2816;  // the normal distribution's 90th percentile

double two_sided_tail(double z) { return std::erfc(z / std::numbers::sqrt2); }

// Bounds, taken from the whole image, on noise that a region's own variance estimate may have missed.
struct UnobservedNoise {
  double pixel_variance = 0;       // the largest variance that one pixel's estimate may have missed
  double missed_firefly_size = 0;  // the size of the fireflies that a region of the test may lack

  // A pixel's estimate is near zero when its even and odd samples each hit a firefly or a tiny emitter exactly once.
  UnobservedNoise(const TileSums& image, const Noise& noise) : pixel_variance(9 * image.largest_variance) {
    if (image.variance > 0 && noise.min_samples > 0) {
      const double brightest_sample = max_emitter_to_mean_ratio * image.reference / image.pixels;
      pixel_variance = std::max(pixel_variance, std::pow(2 * brightest_sample / noise.min_samples, 2));
    }
    if (noise.one_sided && image.firefly_variance > 0)
      missed_firefly_size = image.firefly_cubed_deviation / image.firefly_variance;
  }
};

// The distribution of a region's summed difference under the null hypothesis.
class NullDistribution {
 public:
  NullDistribution(const TileSums& sums, const Neighbourhood& around, const UnobservedNoise& unobserved)
      : degrees_of_freedom_(around.pixels), rounding_(sums.rounding) {
    // A tile with no fireflies underestimates both its mean and its variance, so use its neighbours' variance too.
    variance_ = std::max({sums.variance, sums.predicted, sums.pixels * around.pixel_variance,
                          sums.pixels * sums.pixels * around.mean_variance});
    variance_ += std::min(sums.largest_difference * sums.largest_difference, unobserved.pixel_variance);
    event_size_ = sums.variance > 0 ? sums.cubed_deviation / sums.variance : 0;
    if (sums.difference < 0) event_size_ = std::max(event_size_, unobserved.missed_firefly_size);
  }

  // The standard normal z with the same tail probability as this difference. Missing fireflies also lower the variance
  // estimate; adding their variance back gives the score test of a Poisson count. Wallace's formula converts t to z.
  double z_score(double difference) const {
    const double excess = std::abs(difference) - rounding_;
    if (excess <= 0) return 0;
    const double t_squared = excess * excess / (variance_ + excess * event_size_);
    return wallace_factor() * std::sqrt(degrees_of_freedom_ * std::log1p(t_squared / degrees_of_freedom_));
  }

  // The true difference whose z-score exceeds `threshold` with 90% probability.
  double detectable(double threshold) const {
    const double t_squared =
        degrees_of_freedom_ * std::expm1(std::pow(threshold / wallace_factor(), 2) / degrees_of_freedom_);
    const double half_skew = t_squared * event_size_ / 2;
    return rounding_ + half_skew + std::sqrt(half_skew * half_skew + t_squared * variance_) +
           z_of_90_percent * std::sqrt(variance_);
  }

 private:
  double wallace_factor() const { return (8 * degrees_of_freedom_ + 1) / (8 * degrees_of_freedom_ + 3); }

  double degrees_of_freedom_;
  double rounding_;
  double variance_;
  double event_size_;
};

struct SizeResult {
  double z_score = -1;
  double p_value = 1;
  Region region;
  double detectable_bias = infinite;  // in the median tile that is not black
};

// Tests every block of 2x2 tiles. The blocks overlap by half, so a small object lies wholly inside one of them.
SizeResult test_regions(const ImagePair& pair, const Noise& noise, const std::vector<TileGrid>& grids,
                        std::size_t level, int channel) {
  const TileGrid& grid = grids[level];
  const TileGrid& coarser = grids[level + 1];
  const std::size_t columns = std::max<std::size_t>(grid.columns - 1, 1);
  const std::size_t rows = std::max<std::size_t>(grid.rows - 1, 1);
  const double tile_sizes = static_cast<double>(grids.size() - 2);
  const double share = (columns * rows == 1 ? whole_image_share : tiles_share / tile_sizes) / (3.0 * columns * rows);
  const double threshold = std::numbers::sqrt2 * boost::math::erfc_inv(share * false_alarm_rate);
  const UnobservedNoise unobserved(grids.back().tiles[0], noise);

  SizeResult result;
  std::vector<double> detectable;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const TileSums sums = grid.sum_from(column, row);
      const NullDistribution distribution(sums, coarser.neighbourhoods[row / 2 * coarser.columns + column / 2],
                                          unobserved);
      const bool reported = columns * rows == 1 || level == 1;
      if (reported && sums.reference > 0) detectable.push_back(distribution.detectable(threshold) / sums.reference);
      const double z_score = distribution.z_score(sums.difference);
      if (z_score <= result.z_score) continue;
      const auto x = static_cast<std::uint32_t>(column * grid.side);
      const auto y = static_cast<std::uint32_t>(row * grid.side);
      const auto side = static_cast<std::uint32_t>(2 * grid.side);
      result.z_score = z_score;
      result.region = {{x, y, channel},
                       std::min(side, pair.width - x),
                       std::min(side, pair.height - y),
                       (sums.reference + sums.difference) / sums.pixels,
                       sums.reference / sums.pixels};
    }
  }
  result.p_value = two_sided_tail(result.z_score) / share;
  const auto middle = detectable.begin() + std::ssize(detectable) / 2;
  std::ranges::nth_element(detectable, middle);
  if (!detectable.empty()) result.detectable_bias = *middle;
  return result;
}

// Finds differences that cancel within a tile, such as a shifted fine texture: squared differences that are, over the
// whole image, significantly more than twice their variance.
double test_pixel_differences(const ImagePair& pair, const Noise& noise, int channel) {
  double sum = 0;
  double squares = 0;
  for (std::size_t at = 0; at < pair.pixels(); ++at) {
    const double reference = pair.reference[channel][at];
    const double difference = std::abs(pair.test[channel][at] - reference) - noise.rounding_of(reference);
    const double predicted = noise.predicted[channel].empty() ? 0 : noise.predicted[channel][at];
    const double excess =
        (difference > 0 ? difference * difference : 0) - 2 * (noise.variance[channel][at] + predicted);
    sum += excess;
    squares += excess * excess;
  }
  return sum > 0 ? two_sided_tail(sum / std::sqrt(squares)) / (per_pixel_share / 3) : 1;
}

}  // namespace

BiasTest test_for_bias(const ImagePair& pair, const Noise& noise) {
  std::array<std::vector<SizeResult>, 3> results;
  std::array<double, 3> per_pixel = {1, 1, 1};
  for_each_index(6, [&](std::size_t task) {
    const int channel = static_cast<int>(task % 3);
    if (task >= 3) {
      if (noise.measured) per_pixel[channel] = test_pixel_differences(pair, noise, channel);
      return;
    }
    const std::vector<TileGrid> grids = sum_tiles(pair, noise, channel);
    results[channel].resize(grids.size() - 1);
    for_each_index(grids.size() - 1, [&](std::size_t level) {
      results[channel][level] = test_regions(pair, noise, grids, level, channel);
    });
  });

  Evidence evidence{.detectable_bias = infinite, .detectable_tile_bias = infinite};
  const SizeResult* strongest = &results[0].back();
  for (const std::vector<SizeResult>& sizes : results) {
    for (const SizeResult& size : sizes) {
      // P-values underflow at about 38 standard deviations, so ties go to the larger z-score.
      if (std::pair(size.p_value, -size.z_score) < std::pair(strongest->p_value, -strongest->z_score))
        strongest = &size;
    }
    evidence.detectable_bias = std::min(evidence.detectable_bias, sizes.back().detectable_bias);
    const SizeResult& sixteen = sizes[std::min<std::size_t>(1, sizes.size() - 1)];
    evidence.detectable_tile_bias = std::min(evidence.detectable_tile_bias, sixteen.detectable_bias);
  }
  evidence.region = strongest->region;
  evidence.p_value = std::min({1.0, strongest->p_value, std::ranges::min(per_pixel)});
  return {evidence, strongest->p_value >= false_alarm_rate && evidence.p_value < false_alarm_rate};
}

}  // namespace warpath
