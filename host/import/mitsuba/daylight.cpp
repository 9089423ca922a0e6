#include "host/import/mitsuba/daylight.h"

#include <numbers>

#include "host/scene/transform.h"

namespace warpath::import::mitsuba {
namespace {

using std::numbers::pi;

// North, east and up, to within a degree, by Cooper's declination and a short equation of time.
Double3 sun_by_the_clock(const Element& emitter) {
  const double day = (emitter.number("month", 7) - 1) * 30.3 + emitter.number("day", 10) - 0.8;
  const double season = 2 * pi * (day - 81) / 365;
  const double declination = 23.45 * degree * std::sin(season);
  const double minutes_fast = 9.87 * std::sin(2 * season) - 7.53 * std::cos(season) - 1.5 * std::sin(season);
  const double hour = emitter.number("hour", 15) - emitter.number("timezone", 9) +
                      (emitter.number("minute", 0) + emitter.number("second", 0) / 60 + minutes_fast) / 60;
  const double past_noon = (15 * (hour - 12) + emitter.number("longitude", 139.6917)) * degree;
  const double latitude = emitter.number("latitude", 35.6894) * degree;
  const double outwards = std::cos(declination) * std::cos(past_noon);
  return {std::cos(latitude) * std::sin(declination) - std::sin(latitude) * outwards,
          -std::cos(declination) * std::sin(past_noon),
          std::sin(latitude) * std::sin(declination) + std::cos(latitude) * outwards};
}

}  // namespace

void add_daylight(const Element& emitter, Description& description, Sources& sources) {
  // The old versions have +Y up and north at -Z; the new ones have +Z up and north at -X.
  const Transform compass =
      emitter.is_legacy ? from_columns({0, 0, -1}, {1, 0, 0}, {0, 1, 0}, {}) : scaling_by({-1, -1, 1});
  const Transform to_world = transform_of(emitter, "to_world");
  const Transform horizon = to_world * compass;
  const Double3 by_clock = map_vector(horizon, sun_by_the_clock(emitter));
  const Double3 sun = unit(emitter.triple("sun_direction", by_clock));
  const double height = std::max(dot(sun, unit(column(horizon, 2))), 0.0);

  // Beer's law, with the air mass of Rozenberg (1966). The constants follow Mitsuba 3's emitter from 10 to 70 degrees.
  constexpr Double3 above_the_air{1.667, 1.522, 1.431};
  constexpr Double3 clear_depth{0.04, 0.11, 0.285};
  const double haze = 0.026 * (emitter.number("turbidity", 3) - 1);
  const double air_mass = 1 / (height + 0.025 * std::exp(-11 * height));
  Double3 direct{};
  for (std::size_t i = 0; i < 3; ++i) direct[i] = above_the_air[i] * std::exp(-(clear_depth[i] + haze) * air_mass);
  const Double3 scattered = (above_the_air - direct) * (height * (0.8 + 0.45 * height) / pi);

  const double scale = emitter.number("scale", 1);
  if (emitter.type != "sky" && height > 0) {
    Light light = directional_light(sun * -1, direct * emitter.number("sun_scale", scale));
    const double angle = emitter.number("sun_aperture", 0.5358) * emitter.number("sun_radius_scale", 1);
    light.angle = static_cast<float>(std::clamp(angle, 0.0, 179.0) * degree);
    description.lights.push_back(light);
  }
  if (emitter.type != "sun") {
    const Transform y_up = horizon * from_columns({1, 0, 0}, {0, 0, 1}, {0, 1, 0}, {});
    description.add_sky(emitter.where,
                        {SkyLayer::Kind::upper_half, scattered * emitter.number("sky_scale", scale), y_up});
  }
  emitter.warn_of_type(sources, "becomes a sun and an even sky of about the same light");
}

}  // namespace warpath::import::mitsuba
