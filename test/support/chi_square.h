// Pearson's test of whether a sampler draws from the distribution that it claims.
//
// Each test takes a million independent draws. A draw may give nothing, and the claim then sums to less than 1.
#pragma once

#include <array>
#include <functional>
#include <iosfwd>
#include <optional>
#include <span>

namespace warpath::test {

inline constexpr int chi_square_draws = 1'000'000;

// 0.01 for a whole suite of up to 200 tests, by Bonferroni's correction.
inline constexpr double chi_square_level = 0.01 / 200;

struct Fit {
  double p_value = 0;
  double drawn = 0;    // the share of draws that gave something
  double claimed = 0;  // the sum of the claim

  // The totals are compared by themselves, since one error spread over a thousand cells would hide in their noise.
  explicit operator bool() const;
};

std::ostream& operator<<(std::ostream& stream, const Fit& fit);

// `draw` gives an index into `chances`.
Fit fit_choices(const std::function<std::optional<std::size_t>()>& draw, std::span<const double> chances);

using UnitPoint = std::array<double, 2>;

// Over the unit square. The density may jump, but a peak much narrower than a fortieth of a side goes unresolved.
Fit fit_points(const std::function<std::optional<UnitPoint>()>& draw, const std::function<double(UnitPoint)>& density);

}  // namespace warpath::test
