#include "host/compile/filter_table.h"

#include <numbers>

#include "megakernel/shade/camera.h"

namespace warpath {
namespace {

// The filter's weight from its centre out to `x`, not normalised.
double weight_within(PixelFilter filter, double x, double radius) {
  if (filter == PixelFilter::gaussian) return std::erf(x * std::numbers::sqrt2);
  if (filter == PixelFilter::tent) return x * (2 * radius - x);
  const double angle = std::numbers::pi * x / radius;
  return 0.35875 * angle + 0.48829 * std::sin(angle) + 0.14128 / 2 * std::sin(2 * angle) +
         0.01168 / 3 * std::sin(3 * angle);
}

std::vector<float> make_table(PixelFilter filter) {
  const double radius = filter == PixelFilter::gaussian ? 2 : filter == PixelFilter::tent ? 1 : 1.5;
  std::vector<float> table{0};
  for (int step = 1; step <= CameraRecord::filter_steps; ++step) {
    const double wanted = weight_within(filter, radius, radius) * step / CameraRecord::filter_steps;
    double x = 0;
    for (int bit = 1; bit <= 24; ++bit) {
      const double further = x + std::ldexp(radius, -bit);
      if (weight_within(filter, further, radius) < wanted) x = further;
    }
    table.push_back(static_cast<float>(x));
  }
  // Spread evenly, the last step would overweight the filter's far tail. Ending it early keeps its mean distance.
  table.back() = min(table.back(), 4 * table.end()[-2] - 3 * table.end()[-3]);
  return table;
}

}  // namespace

// A table takes a millisecond to make, which is longer than a small render.
std::vector<float> filter_table(PixelFilter filter) {
  if (filter == PixelFilter::box) return {};
  if (filter == PixelFilter::tent) {
    static const std::vector<float> tent = make_table(filter);
    return tent;
  }
  static const std::vector<float> gaussian = make_table(PixelFilter::gaussian);
  static const std::vector<float> blackman_harris = make_table(PixelFilter::blackman_harris);
  return filter == PixelFilter::gaussian ? gaussian : blackman_harris;
}

}  // namespace warpath
