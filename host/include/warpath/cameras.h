// Calibrated cameras: to and from matrices, spread over a sphere, and read from pose files.
//
// Every convention here is right-handed. Pixel centres lie at +0.5, so the middle of a frame is (width / 2, height /
// 2). Each function throws an Error that names the cause if its arguments describe no camera.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include <warpath/scene.h>

namespace warpath {

// Row-major, for column vectors.
using Double3x3 = std::array<std::array<double, 3>, 3>;
using Double4x4 = std::array<std::array<double, 4>, 4>;

enum class CameraAxes {
  opencv,  // looks along +Z, with +Y down; also COLMAP's
  opengl,  // looks along -Z, with +Y up; also Blender's, and that of transforms.json
};

// From a calibration matrix, which has no skew.
Intrinsics intrinsics_from_opencv(const Double3x3& k, std::uint32_t width, std::uint32_t height,
                                  const Distortion& distortion = {});

// A pose is a rotation and a translation. A uniform scale is ignored; a mirror or a shear is refused.
Camera camera_from_world_to_camera(const Intrinsics& intrinsics, const Double4x4& pose, CameraAxes axes);
Camera camera_from_camera_to_world(const Intrinsics& intrinsics, const Double4x4& pose, CameraAxes axes);

// `projection` is perspective or orthographic, and may be off-centre. Its near and far planes are not used. `view` is
// world-to-camera.
Camera camera_from_opengl(const Double4x4& projection, const Double4x4& view, std::uint32_t width,
                          std::uint32_t height);

// Of any camera, as it renders a frame of that size.
Intrinsics intrinsics_of(const Camera& camera, std::uint32_t width, std::uint32_t height);
Double4x4 world_to_camera(const Camera& camera, CameraAxes axes);
Double4x4 camera_to_world(const Camera& camera, CameraAxes axes);

enum class SpherePattern {
  fibonacci,  // evenly spread by area, from the top down
  random,     // uniform by area; a longer list begins with the shorter one
  ring,       // at equal steps of azimuth, from +Z towards +X, half way between the two elevations
};

// Cameras that look at the centre of a sphere from its surface, with +Y up.
struct SphereViews {
  static constexpr std::uint32_t max_count = 1U << 20;

  std::uint32_t count = 24;
  SpherePattern pattern = SpherePattern::fibonacci;
  std::uint64_t seed = 0;      // of the random pattern
  double min_elevation = -90;  // in degrees; 0 keeps to the upper half
  double max_elevation = 90;

  Double3 center{0, 0, 0};
  std::optional<double> distance;              // else the least from which the whole subject is seen
  double subject_radius = 0.8660254037844387;  // the default holds any normalised scene

  std::uint32_t width = 512;
  std::uint32_t height = 512;
  double fov = 40;  // degrees, vertical and whole
};

std::vector<Camera> sphere_cameras(const SphereViews& views);

// Reads a transforms.json, or a COLMAP text model: its folder, its cameras.txt or its images.txt. Each camera has
// intrinsics, and its image's path as its name. Frames keep the file's order, and COLMAP's images that of their ids.
//
// A transforms.json that gives no `w` and `h` takes `size`, or the size of its first image. The image counts first if
// the file's intrinsics are in pixels.
std::vector<Camera> load_poses(const std::filesystem::path& path,
                               std::optional<std::array<std::uint32_t, 2>> size = std::nullopt);

}  // namespace warpath
