// Sums the infinite lights of a scene, in any projection and orientation, into one sky.
#pragma once

#include <span>

#include <warpath/settings.h>

#include "host/import/description/sources.h"

namespace warpath::import {

struct SkyLayer {
  enum class Kind {
    even,
    upper_half,     // even, towards +Y
    lat_long,       // as Lighting::sky_map
    rows_on_poles,  // the same, but its first and last rows lie on the poles, as in Mitsuba 3
    equal_area,     // pbrt's octahedral square, with +Z in the middle (Clarberg 2008)
  };

  Kind kind = Kind::even;
  Double3 scale{1, 1, 1};
  Transform to_world;
  std::uint32_t bitmap = 0;  // of the last three kinds
  Location where;
  std::optional<double> illuminance;  // scales an equal-area map to give that much to a surface that faces its +Z
};

// A constant if every layer is even, and else a map that is finer than the layers.
Lighting sum_sky(std::span<const SkyLayer> layers, std::span<const Bitmap> bitmaps);

// The irradiance, by luminance, that an equal-area map gives a surface that faces +Z.
double illuminance_of(const Bitmap& equal_area);

}  // namespace warpath::import
