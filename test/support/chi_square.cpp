#include "test/support/chi_square.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ostream>
#include <vector>

#include <boost/math/special_functions/gamma.hpp>

namespace warpath::test {
namespace {

constexpr int side = 40;

// Below this expected count the statistic no longer follows its distribution, so such cells are pooled.
constexpr double min_expected = 10;

Fit compare(std::span<const int> counts, std::span<const double> chances) {
  Fit fit{.drawn = std::accumulate(counts.begin(), counts.end(), 0.0) / chi_square_draws,
          .claimed = std::accumulate(chances.begin(), chances.end(), 0.0)};
  double statistic = 0;
  double pooled_excess = 0;
  double pooled_expected = 0;
  int cells = 1;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = chances[i] * chi_square_draws;
    if (!(expected >= 0 && std::isfinite(expected))) return fit;
    if (expected < min_expected) {
      pooled_excess += counts[i] - expected;
      pooled_expected += expected;
    } else {
      statistic += std::pow(counts[i] - expected, 2) / expected;
      ++cells;
    }
  }
  statistic += pooled_excess * pooled_excess / std::max(pooled_expected, min_expected);
  fit.p_value = boost::math::gamma_q(0.5 * cells, 0.5 * statistic);
  return fit;
}

// A lattice about as dense as the draws in and around the cell has an error well below their noise.
double integrate_cell(const std::function<double(UnitPoint)>& density, std::span<const int> counts, int x, int y) {
  int points = 144;
  for (int row = std::max(y - 1, 0); row <= std::min(y + 1, side - 1); ++row) {
    for (const int column : {x + side - 1, x, x + 1}) points = std::max(points, counts[row * side + column % side] / 3);
  }
  double sum = 0;
  for (int i = 0; i < points; ++i) {
    const double turns = (i + 0.5) * std::numbers::phi;
    sum += density({(x + turns - std::floor(turns)) / side, (y + (i + 0.5) / points) / side});
  }
  return sum / points / (side * side);
}

}  // namespace

Fit::operator bool() const {
  // Five standard errors of a share of one half.
  const double allowed = 2.5 / std::sqrt(chi_square_draws);
  return p_value > chi_square_level && std::abs(drawn - claimed) < allowed;
}

std::ostream& operator<<(std::ostream& stream, const Fit& fit) {
  return stream << "p = " << fit.p_value << ", with " << fit.drawn << " drawn and " << fit.claimed << " claimed";
}

Fit fit_choices(const std::function<std::optional<std::size_t>()>& draw, std::span<const double> chances) {
  std::vector<int> counts(chances.size());
  for (int i = 0; i < chi_square_draws; ++i) {
    if (const auto choice = draw()) ++counts.at(*choice);
  }
  return compare(counts, chances);
}

Fit fit_points(const std::function<std::optional<UnitPoint>()>& draw, const std::function<double(UnitPoint)>& density) {
  std::vector<int> counts(side * side);
  const auto cell = [](double place) { return std::min(static_cast<int>(place * side), side - 1); };
  for (int i = 0; i < chi_square_draws; ++i) {
    const std::optional<UnitPoint> point = draw();
    if (!point) continue;
    if (!std::ranges::all_of(*point, [](double place) { return place >= 0 && place <= 1; })) return {};
    ++counts[cell((*point)[1]) * side + cell((*point)[0])];
  }
  std::vector<double> chances(counts.size());
  for (int i = 0; i < side * side; ++i) chances[i] = integrate_cell(density, counts, i % side, i / side);
  return compare(counts, chances);
}

}  // namespace warpath::test
