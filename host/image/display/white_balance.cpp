// The Bradford chromatic adaptation, from the white of a colour temperature to D65.
#include <Imath/ImathMatrix.h>
#include <fmt/format.h>

#include <warpath/error.h>

#include "host/image/display/tone_map.h"

namespace warpath {
namespace {

constexpr float least_kelvin = 2000;
constexpr float most_kelvin = 25000;

// The Planckian locus in CIE 1960 (u, v), by Krystek's approximation (1985). Returns (x, y).
Imath::V2d black_body_white(double t) {
  const double u =
      (0.860117757 + t * (1.54118254e-4 + t * 1.28641212e-7)) / (1 + t * (8.42420235e-4 + t * 7.08145163e-7));
  const double v =
      (0.317398726 + t * (4.22806245e-5 + t * 4.20481691e-8)) / (1 + t * (-2.89741816e-5 + t * 1.61456053e-7));
  return Imath::V2d(3 * u, 2 * v) / (2 * u - 8 * v + 4);
}

// The CIE daylight locus.
Imath::V2d daylight_white(double kelvin) {
  const double r = 1000 / kelvin;
  const double x = kelvin <= 7000 ? 0.244063 + r * (0.09911 + r * (2.9678 - r * 4.6070))
                                  : 0.237040 + r * (0.24748 + r * (1.9018 - r * 2.0064));
  return {x, -3 * x * x + 2.87 * x - 0.275};
}

// In XYZ. Lamps are black bodies and skies are daylight, so it passes from one to the other between 4000 K and 5000 K.
Imath::V3d white_of(double kelvin) {
  const double daylight = std::clamp((kelvin - 4000) / 1000, 0.0, 1.0);
  const Imath::V2d white = black_body_white(kelvin) * (1 - daylight) + daylight_white(kelvin) * daylight;
  return Imath::V3d(white.x, white.y, 1 - white.x - white.y) / white.y;
}

}  // namespace

WhiteBalance WhiteBalance::of(std::optional<float> kelvin) {
  if (!kelvin) return {};
  if (!(*kelvin >= least_kelvin && *kelvin <= most_kelvin)) {
    throw Error(fmt::format("`Display::white_balance` is {}; give a temperature from {} to {} kelvin", *kelvin,
                            least_kelvin, most_kelvin));
  }
  // Imath's vectors are rows.
  const Imath::M33d to_xyz(0.4124, 0.2126, 0.0193, 0.3576, 0.7152, 0.1192, 0.1805, 0.0722, 0.9505);
  const Imath::M33d bradford(0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296);
  const Imath::M33d to_cones = to_xyz * bradford;
  const Imath::V3d gains = (Imath::V3d(1) * to_cones) / (white_of(*kelvin) * bradford);
  const Imath::M33d adapt = to_cones * Imath::M33d(gains.x, 0, 0, 0, gains.y, 0, 0, 0, gains.z) * to_cones.inverse();
  WhiteBalance balance{.is_set = true};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) balance.rows[row][column] = static_cast<float>(adapt[column][row]);
  }
  return balance;
}

}  // namespace warpath
