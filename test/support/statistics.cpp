#include "test/support/statistics.h"

#include <cmath>

namespace warpath::test {

// Welford's update, which stays accurate when the variance is tiny.
void Moments::add(double value) {
  const double step = value - mean_;
  mean_ += step / static_cast<double>(++count_);
  squares_ += step * (value - mean_);
}

double Moments::variance() const { return squares_ / static_cast<double>(count_ - 1); }

double Moments::standard_error() const { return std::sqrt(variance() / static_cast<double>(count_)); }

bool Moments::agrees_with(double value, double rounding) const {
  return std::abs(mean_ - value) <= 4 * standard_error() + rounding;
}

}  // namespace warpath::test
