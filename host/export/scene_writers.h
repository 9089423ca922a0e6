// The writers of Mitsuba's and pbrt's scene files, and their input.
#pragma once

#include "host/export/geometry.h"
#include "host/export/lights.h"
#include "host/export/media.h"

namespace warpath::exporting {

// The standard deviation of the Blackman-Harris filter, in pixels. Neither peer has that filter.
inline constexpr double blackman_harris_deviation = 0.4155;

// Both peers compute in floats, so all positions are relative to Scene::origin.
struct ExportScene {
  const Settings& settings;  // the camera's forward and up are unit, and at right angles
  std::int32_t samples;
  std::int32_t seed;
  Geometry geometry;
  std::vector<ExportLight> lights;
  std::optional<Value> sky;
  float sky_rotation;
  std::vector<ExportMedium> media;
  std::string camera_medium;  // its id, or empty
};

std::string mitsuba_scene(const ExportScene& scene, ExportFolder& folder);
std::string pbrt_scene(const ExportScene& scene, ExportFolder& folder);

}  // namespace warpath::exporting
