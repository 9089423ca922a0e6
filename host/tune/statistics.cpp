#include "host/tune/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace warpath {
namespace tune {
namespace {

constexpr double unknown_deviation = 0.05;
constexpr double min_deviation = 1e-4;
constexpr double normal_upper_quartile = 0.6745;
constexpr double pooled_weight = 4;  // in trials
constexpr double outlier_deviations = 5;

}  // namespace

double pooled_deviation(std::span<const SweepPoint> points) {
  std::vector<double> steps;
  for (const SweepPoint& point : points) {
    for (std::size_t i = 1; i < point.seconds.size(); ++i) {
      steps.push_back(std::abs(std::log(point.seconds[i] / point.seconds[i - 1])));
    }
  }
  if (steps.empty()) return unknown_deviation;
  std::ranges::sort(steps);
  return std::max(min_deviation, steps[steps.size() / 2] / (normal_upper_quartile * std::numbers::sqrt2));
}

Estimate estimate(std::vector<double> seconds, double pooled) {
  std::ranges::sort(seconds);
  if (seconds.size() > 2) {
    const double limit = seconds[seconds.size() / 2] * (1 + outlier_deviations * pooled);
    while (seconds.back() > limit) seconds.pop_back();
  }
  const auto count = static_cast<double>(seconds.size());
  const double mean = std::accumulate(seconds.begin(), seconds.end(), 0.0) / count;
  double squares = pooled_weight * pooled * pooled;
  for (const double time : seconds) squares += std::pow(time / mean - 1, 2);
  return {mean, std::sqrt(squares / (count - 1 + pooled_weight) / count)};
}

double lead_of(const SweepPoint& point, const SweepPoint& other) {
  return point.msamples_per_s / other.msamples_per_s - 1;
}

double noise_between(const SweepPoint& point, const SweepPoint& other) { return std::hypot(point.noise, other.noise); }

}  // namespace tune

bool tied(const SweepPoint& first, const SweepPoint& second) {
  const double gap = std::abs(std::log(first.msamples_per_s / second.msamples_per_s));
  return gap <= std::max(0.005, 3 * tune::noise_between(first, second));
}

}  // namespace warpath
