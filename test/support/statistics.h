// The mean of a sample, and whether it agrees with a known value.
#pragma once

#include <cstdint>

namespace warpath::test {

class Moments {
 public:
  void add(double value);

  double mean() const { return mean_; }
  double variance() const;  // of one value; needs two
  double standard_error() const;

  // Within four standard errors, plus `rounding` for a `value` or an arithmetic that is not exact. False after a NaN.
  bool agrees_with(double value, double rounding = 0) const;

 private:
  std::uint64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;  // of the distances from the mean
};

}  // namespace warpath::test
