// The writers of each peer's scene file, and what they are given.
#pragma once

#include "host/export/geometry.h"

namespace warpath::exporting {

// The standard deviation of the Blackman-Harris filter, in pixels. Neither peer has that filter.
inline constexpr double blackman_harris_deviation = 0.4155;

struct Contents {
  const Settings& settings;  // the camera's forward and up are unit, and at right angles
  std::int32_t samples;
  std::int32_t seed;
  Geometry geometry;
  std::vector<Light> lights;  // scaled; none is black
  std::optional<Value> sky;
  float sky_rotation;
};

std::string mitsuba_scene(const Contents& contents, Destination& destination);
std::string pbrt_scene(const Contents& contents, Destination& destination);

}  // namespace warpath::exporting
