#include "host/compare/significance.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <boost/math/special_functions/erf.hpp>

#include "host/compare/tiles.h"

namespace warpath {
namespace {

// How the false alarms are shared out. Each share is split evenly over the channels, and the tiles' also over the
// sizes and then over the tiles of a size (Bonferroni).
constexpr double whole_image_share = 0.45;
constexpr double tiles_share = 0.5;
constexpr double scatter_share = 0.05;

constexpr double lamp_over_mean = 1e4;  // how much brighter than the image a lamp too small to be seen is taken to be
constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double nine_in_ten = 1.2816;  // that quantile of the normal distribution

double two_sided_tail(double z) { return std::erfc(z / std::numbers::sqrt2); }

// What the whole image says of the noise that any region may have had without showing it.
struct HiddenNoise {
  double pixel_variance = 0;  // the most that one pixel may hide
  double missed_event = 0;    // the size of the fireflies that a region of the test may lack

  // A pixel's halves agree by chance when each has met a firefly, or a lamp smaller than the pixel, once.
  HiddenNoise(const TileSums& image, const Noise& noise) : pixel_variance(9 * image.largest_variance) {
    if (image.variance > 0 && noise.fewest_samples > 0) {
      const double brightest_sample = lamp_over_mean * image.reference / image.pixels;
      pixel_variance = std::max(pixel_variance, std::pow(2 * brightest_sample / noise.fewest_samples, 2));
    }
    if (noise.one_sided && image.stray_variance > 0) missed_event = image.stray_cubed_deviation / image.stray_variance;
  }
};

// The distribution of a region's summed difference under the hypothesis.
class Expectation {
 public:
  Expectation(const TileSums& sums, const Surroundings& around, const HiddenNoise& hidden)
      : freedom_(around.pixels), rounding_(sums.rounding) {
    // A tile that has missed its fireflies looks both dark and quiet. Its surroundings are less likely to have.
    variance_ = std::max({sums.variance, sums.predicted, sums.pixels * around.pixel_variance,
                          sums.pixels * sums.pixels * around.mean_variance});
    variance_ += std::min(sums.largest_difference * sums.largest_difference, hidden.pixel_variance);
    event_ = sums.variance > 0 ? sums.cubed_deviation / sums.variance : 0;
    if (sums.difference < 0) event_ = std::max(event_, hidden.missed_event);
  }

  // The normal deviate that is as unlikely as this difference. If events of one size are missing, so is their
  // variance; adding it back gives the score test of a Poisson count. Student's t becomes normal by Wallace's formula.
  double deviate(double difference) const {
    const double excess = std::abs(difference) - rounding_;
    if (excess <= 0) return 0;
    const double t_squared = excess * excess / (variance_ + excess * event_);
    return wallace_factor() * std::sqrt(freedom_ * std::log1p(t_squared / freedom_));
  }

  // The true difference whose deviate passes `threshold` nine times in ten.
  double detectable(double threshold) const {
    const double t_squared = freedom_ * std::expm1(std::pow(threshold / wallace_factor(), 2) / freedom_);
    const double half_skew = t_squared * event_ / 2;
    return rounding_ + half_skew + std::sqrt(half_skew * half_skew + t_squared * variance_) +
           nine_in_ten * std::sqrt(variance_);
  }

 private:
  double wallace_factor() const { return (8 * freedom_ + 1) / (8 * freedom_ + 3); }

  double freedom_;
  double rounding_;
  double variance_;
  double event_;
};

struct SizeResult {
  double deviate = -1;
  double p_value = 1;
  Region region;
  double detectable_bias = infinite;  // in the median tile that is not black
};

// Tests every two by two tiles of a grid, so that the regions overlap by half and no small object is cut in all.
SizeResult test_regions(const ImagePair& pair, const Noise& noise, const std::vector<TileGrid>& grids,
                        std::size_t level, int channel) {
  const TileGrid& grid = grids[level];
  const TileGrid& coarser = grids[level + 1];
  const std::size_t columns = std::max<std::size_t>(grid.columns - 1, 1);
  const std::size_t rows = std::max<std::size_t>(grid.rows - 1, 1);
  const double tile_sizes = static_cast<double>(grids.size() - 2);
  const double share = (columns * rows == 1 ? whole_image_share : tiles_share / tile_sizes) / (3.0 * columns * rows);
  const double threshold = std::numbers::sqrt2 * boost::math::erfc_inv(share * false_alarm_rate);
  const HiddenNoise hidden(grids.back().tiles[0], noise);

  SizeResult result;
  std::vector<double> detectable;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const TileSums sums = grid.sum_from(column, row);
      const Expectation expectation(sums, coarser.surroundings[row / 2 * coarser.columns + column / 2], hidden);
      const bool reported = columns * rows == 1 || level == 1;
      if (reported && sums.reference > 0) detectable.push_back(expectation.detectable(threshold) / sums.reference);
      const double deviate = expectation.deviate(sums.difference);
      if (deviate <= result.deviate) continue;
      const auto x = static_cast<std::uint32_t>(column * grid.side);
      const auto y = static_cast<std::uint32_t>(row * grid.side);
      const auto side = static_cast<std::uint32_t>(2 * grid.side);
      result.deviate = deviate;
      result.region = {{x, y, channel},
                       std::min(side, pair.width - x),
                       std::min(side, pair.height - y),
                       (sums.reference + sums.difference) / sums.pixels,
                       sums.reference / sums.pixels};
    }
  }
  result.p_value = two_sided_tail(result.deviate) / share;
  const auto middle = detectable.begin() + std::ssize(detectable) / 2;
  std::ranges::nth_element(detectable, middle);
  if (!detectable.empty()) result.detectable_bias = *middle;
  return result;
}

// Finds differences that cancel within a tile, such as a shifted fine texture: squared differences that are, over the
// whole image, significantly more than twice their variance.
double test_scatter(const ImagePair& pair, const Noise& noise, int channel) {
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
  return sum > 0 ? two_sided_tail(sum / std::sqrt(squares)) / (scatter_share / 3) : 1;
}

}  // namespace

Finding test_for_bias(const ImagePair& pair, const Noise& noise) {
  std::array<std::vector<SizeResult>, 3> results;
  std::array<double, 3> scatter = {1, 1, 1};
  for_each_index(6, [&](std::size_t task) {
    const int channel = static_cast<int>(task % 3);
    if (task >= 3) {
      if (noise.measured) scatter[channel] = test_scatter(pair, noise, channel);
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
      // P-values run out at about 38 deviations.
      if (std::pair(size.p_value, -size.deviate) < std::pair(strongest->p_value, -strongest->deviate))
        strongest = &size;
    }
    evidence.detectable_bias = std::min(evidence.detectable_bias, sizes.back().detectable_bias);
    const SizeResult& sixteen = sizes[std::min<std::size_t>(1, sizes.size() - 1)];
    evidence.detectable_tile_bias = std::min(evidence.detectable_tile_bias, sixteen.detectable_bias);
  }
  evidence.region = strongest->region;
  evidence.p_value = std::min({1.0, strongest->p_value, std::ranges::min(scatter)});
  return {evidence, strongest->p_value >= false_alarm_rate && evidence.p_value < false_alarm_rate};
}

}  // namespace warpath
