// Turning a bare model into a picture: choosing a view, a size and a sky where the user and the file leave them open.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <warpath/settings.h>

namespace warpath {

// Each is named as its option. Points and directions are in world space, after `z_up` has turned the model.
struct Staging {
  std::optional<std::array<std::uint32_t, 2>> size;

  std::optional<std::string> camera;  // a name or, failing that, an index
  std::optional<Double3> eye, target, up;
  std::optional<double> fov;
  std::optional<double> orthographic_height;
  std::optional<double> focus_distance;  // else the target or, with a file's camera, the surface at the centre

  bool z_up = false;
  std::optional<std::array<double, 2>> orbit;  // degrees: azimuth from +Z towards +X, and elevation
  std::optional<double> zoom;
  bool ground = false;

  std::optional<std::filesystem::path> sky_file;
  std::optional<Float3> sky_radiance;
};

// Stands the scene up, adds its floor, and fills in the size, the camera, the focus and the sky.
// Returns notes on what was assumed.
std::vector<std::string> stage(const Staging& staging, Scene& scene, Lighting& lighting, Settings& settings);

}  // namespace warpath
