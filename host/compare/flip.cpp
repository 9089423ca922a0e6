#include "host/compare/flip.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "host/image/display/tone_map.h"

namespace warpath {
namespace {

constexpr double pi = std::numbers::pi;
constexpr double pixels_per_degree = 3840 * pi / 180;  // a 4K monitor, seen from as far away as it is wide
constexpr int radius = 10;                             // three standard deviations of the widest filter
constexpr int feature_radius = 9;
constexpr std::size_t band_rows = 64;

using Kernel = std::array<float, 2 * radius + 1>;
using Matrix = std::array<Colour, 3>;

// Between linear Rec. 709 and XYZ over that of the white point, D65.
constexpr Matrix to_xyz = {
    {{0.4338906F, 0.3762349F, 0.1898745F}, {0.2126390F, 0.7151687F, 0.0721923F}, {0.0177504F, 0.1094476F, 0.8728020F}}};
constexpr Matrix to_rgb = {{{3.0803990F, -1.5373832F, -0.5430158F},
                            {-0.9212234F, 1.8759675F, 0.0452559F},
                            {0.0528739F, -0.2039770F, 1.1511031F}}};

Colour transform(const Matrix& matrix, const Colour& colour) {
  const auto row = [&](int at) { return std::inner_product(colour.begin(), colour.end(), matrix[at].begin(), 0.0F); };
  return {row(0), row(1), row(2)};
}

// Its positive weights add up to 1, and its negative ones to -1.
template <typename Shape>
Kernel make_kernel(int reach, const Shape& shape) {
  std::array<double, 2> sums{};
  for (int x = -reach; x <= reach; ++x) sums[shape(x) < 0] += std::abs(shape(x));
  Kernel kernel{};
  for (int x = -reach; x <= reach; ++x) kernel[x + radius] = static_cast<float>(shape(x) / sums[shape(x) < 0]);
  return kernel;
}

Kernel sensitivity_kernel(double spread) {
  return make_kernel(radius, [&](int x) { return std::exp(-std::pow(pi * x / pixels_per_degree, 2) / spread); });
}

// The Gaussian that finds features, or its first or second derivative.
Kernel feature_kernel(int derivative) {
  return make_kernel(feature_radius, [&](int x) {
    const double u = x / (0.5 * 0.082 * pixels_per_degree);
    return std::exp(-u * u / 2) * std::array{1.0, -u, u * u - 1}[derivative];
  });
}

struct Filters {
  Kernel achromatic = sensitivity_kernel(0.0047);
  Kernel red_green = sensitivity_kernel(0.0053);
  Kernel blue_yellow_wide = sensitivity_kernel(0.04);
  Kernel blue_yellow_narrow = sensitivity_kernel(0.025);
  Kernel smooth = feature_kernel(0);
  Kernel edge = feature_kernel(1);
  Kernel point = feature_kernel(2);

  // The blue-yellow filter is a sum of two Gaussians; this is the share of the wide one.
  float wide_share =
      static_cast<float>(1 / (1 + mass(13.5, 0.025, blue_yellow_narrow) / mass(34.1, 0.04, blue_yellow_wide)));

  static double mass(double scale, double spread, const Kernel& kernel) {
    return scale * std::sqrt(pi / spread) / (kernel[radius] * kernel[radius]);
  }
};

// Rows of the image that are filtered together, small enough to stay in the cache.
struct Band {
  std::size_t width;
  std::size_t top;
  std::size_t rows;
};

// `source` has a margin of `radius` all round, and the result has none.
std::vector<float> convolve(const std::vector<float>& source, const Band& band, const Kernel& across,
                            const Kernel& down) {
  const std::size_t pitch = band.width + 2 * radius;
  std::vector<float> result(band.width * band.rows);
  std::vector<float> line(pitch);
  const auto weigh = [](const Kernel& kernel, const float* first, std::size_t step, std::span<float> sums) {
    for (std::size_t tap = 0; tap < kernel.size(); ++tap) {
      const float weight = kernel[tap];
      if (std::abs(weight) < 1e-12F) continue;
      for (std::size_t x = 0; x < sums.size(); ++x) sums[x] = std::fma(weight, first[tap * step + x], sums[x]);
    }
  };
  for (std::size_t y = 0; y < band.rows; ++y) {
    std::ranges::fill(line, 0);
    weigh(down, &source[y * pitch], pitch, line);
    weigh(across, line.data(), 1, {&result[y * band.width], band.width});
  }
  return result;
}

// L*a*b*, with the chroma scaled by the lightness for the Hunt effect.
Colour to_hunt_lab(const Colour& rgb) {
  constexpr float knee = 6.0F / 29;
  Colour root = transform(to_xyz, rgb);
  for (float& value : root)
    value = value > knee * knee * knee ? std::cbrt(value) : value / (3 * knee * knee) + 4.0F / 29;
  const float lightness = 116 * root[1] - 16;
  return {lightness, 5 * lightness * (root[0] - root[1]), 2 * lightness * (root[1] - root[2])};
}

float length(float x, float y) { return std::sqrt(x * x + y * y); }

float colour_distance(const Colour& a, const Colour& b) {
  return std::pow(std::abs(a[0] - b[0]) + length(a[1] - b[1], a[2] - b[2]), 0.7F);
}

// Y, X - Y and Y - Z of the tone-mapped band and its margin. YCxCz is an affine map of these, and so filters alike.
OwnedPlanes to_opponents(const ColourPlanes& image, const Band& band, float gain) {
  const auto nearest = [](std::size_t padded, std::size_t size) {
    return std::clamp<std::size_t>(padded, radius, size + radius - 1) - radius;
  };
  const std::size_t pitch = band.width + 2 * radius;
  OwnedPlanes planes;
  for (std::vector<float>& plane : planes) plane.resize(pitch * (band.rows + 2 * radius));
  for (std::size_t y = 0, at = 0; y < band.rows + 2 * radius; ++y) {
    const std::size_t row = nearest(band.top + y, image[0].size() / band.width) * band.width;
    for (std::size_t x = 0; x < pitch; ++x, ++at) {
      const std::size_t pixel = row + nearest(x, band.width);
      const Colour exposed = {gain * image[0][pixel], gain * image[1][pixel], gain * image[2][pixel]};
      const Colour xyz = transform(to_xyz, apply_tone_map(exposed, ToneMap::aces));
      planes[0][at] = xyz[1];
      planes[1][at] = xyz[0] - xyz[1];
      planes[2][at] = xyz[1] - xyz[2];
    }
  }
  return planes;
}

struct Percept {
  Colour lab;
  float edge;
  float point;
};

std::vector<Percept> perceive(const ColourPlanes& image, const Band& band, float gain, const Filters& filters) {
  const OwnedPlanes opponents = to_opponents(image, band, gain);
  const auto blur = [&](int plane, const Kernel& kernel) { return convolve(opponents[plane], band, kernel, kernel); };
  const auto strength = [&](const Kernel& kernel) {
    std::vector<float> across = convolve(opponents[0], band, kernel, filters.smooth);
    std::ranges::transform(across, convolve(opponents[0], band, filters.smooth, kernel), across.begin(), length);
    return across;
  };
  const std::vector<float> y = blur(0, filters.achromatic);
  const std::vector<float> red_green = blur(1, filters.red_green);
  const std::vector<float> wide = blur(2, filters.blue_yellow_wide);
  const std::vector<float> narrow = blur(2, filters.blue_yellow_narrow);
  const std::vector<float> edge = strength(filters.edge);
  const std::vector<float> point = strength(filters.point);
  std::vector<Percept> percepts(y.size());
  for (std::size_t at = 0; at < y.size(); ++at) {
    const float blue_yellow = narrow[at] + filters.wide_share * (wide[at] - narrow[at]);
    Colour rgb = transform(to_rgb, {y[at] + red_green[at], y[at], y[at] - blue_yellow});
    for (float& value : rgb) value = std::clamp(value, 0.0F, 1.0F);
    percepts[at] = {to_hunt_lab(rgb), edge[at], point[at]};
  }
  return percepts;
}

float flip_error(const Percept& a, const Percept& b) {
  static const float farthest = colour_distance(to_hunt_lab({0, 1, 0}), to_hunt_lab({0, 0, 1}));
  const float distance = colour_distance(a.lab, b.lab) / farthest;
  const float colour = distance < 0.4F ? distance * (0.95F / 0.4F) : 0.95F + (distance - 0.4F) * (0.05F / 0.6F);
  const float feature = std::max(std::abs(a.edge - b.edge), std::abs(a.point - b.point));
  return std::pow(colour, 1 - std::sqrt(feature / std::numbers::sqrt2_v<float>));
}

// From the gain at which the tone map shows the reference's brightest pixel as 0.85 to that at which it shows the
// median so, about a stop apart.
std::vector<float> choose_gains(const ColourPlanes& reference) {
  constexpr double shown_as_bright = 2.118874;
  std::vector<float> levels(reference[0].size());
  for (std::size_t at = 0; at < levels.size(); ++at) {
    levels[at] = luminance(reference[0][at], reference[1][at], reference[2][at]);
  }
  const auto middle = levels.begin() + std::ssize(levels) / 2;
  std::ranges::nth_element(levels, middle);
  const double median = std::max(*middle, std::numeric_limits<float>::epsilon());
  const double brightest = std::max<double>(std::ranges::max(levels), median);
  const double stops = std::log2(brightest / median);
  const int count = std::max(2, static_cast<int>(std::ceil(stops)));
  std::vector<float> gains(count);
  for (int at = 0; at < count; ++at) {
    gains[at] = static_cast<float>(shown_as_bright / brightest * std::exp2(stops * at / (count - 1)));
  }
  return gains;
}

}  // namespace

double mean_hdr_flip(const ImagePair& pair) {
  const Filters filters;
  const std::vector<float> gains = choose_gains(pair.reference);
  std::vector<double> sums((pair.height + band_rows - 1) / band_rows);
  for_each_index(sums.size(), [&](std::size_t index) {
    const Band band{pair.width, index * band_rows, std::min(band_rows, pair.height - index * band_rows)};
    std::vector<float> errors(band.width * band.rows);
    for (const float gain : gains) {
      const std::vector<Percept> test = perceive(pair.test, band, gain, filters);
      const std::vector<Percept> reference = perceive(pair.reference, band, gain, filters);
      for (std::size_t at = 0; at < errors.size(); ++at) {
        errors[at] = std::max(errors[at], flip_error(test[at], reference[at]));
      }
    }
    sums[index] = std::accumulate(errors.begin(), errors.end(), 0.0);
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / static_cast<double>(pair.pixels());
}

}  // namespace warpath
