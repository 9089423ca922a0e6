// An exact test for triangles of zero area, so that thin triangles are kept.
#pragma once

#include <array>
#include <cmath>

#include <warpath/scene.h>

namespace warpath::import {

// Keeps the sum as terms that do not overlap, so it is zero only if they all are (Shewchuk, "Adaptive Precision
// Floating-Point Arithmetic and Fast Robust Geometric Predicates", 1997: Grow-Expansion).
inline bool sums_to_zero(std::array<double, 6> terms) {
  for (std::size_t next = 1; next < terms.size(); ++next) {
    for (std::size_t i = 0; i < next; ++i) {
      const double sum = terms[next] + terms[i];
      const double share = sum - terms[next];
      terms[i] = (terms[next] - (sum - share)) + (terms[i] - share);
      terms[next] = sum;
    }
  }
  return terms == std::array<double, 6>{};
}

// The corners must be finite.
inline bool has_zero_area(const Float3& a, const Float3& b, const Float3& c) {
  for (std::size_t x = 0; x < 3; ++x) {
    const std::size_t y = (x + 1) % 3;
    const double left = (double{b[x]} - a[x]) * (double{c[y]} - a[y]);
    const double right = (double{b[y]} - a[y]) * (double{c[x]} - a[x]);
    if (std::abs(left - right) > 1e-15 * (std::abs(left) + std::abs(right))) return false;
    // The shoelace formula: a product of two floats is exact in a double.
    const auto product = [&](const Float3& p, const Float3& q) { return double{p[x]} * q[y]; };
    if (!sums_to_zero({product(a, b), -product(b, a), product(b, c), -product(c, b), product(c, a), -product(a, c)})) {
      return false;
    }
  }
  return true;
}

}  // namespace warpath::import
