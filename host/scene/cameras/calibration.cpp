#include "host/scene/cameras/calibration.h"

#include <numbers>

#include <fmt/ranges.h>

#include <warpath/error.h>

#include "host/scene/transform.h"
#include "host/system/require.h"
#include "megakernel/shade/distortion.h"

namespace warpath {
namespace {

// Lets through a matrix that was printed with three or four digits.
constexpr double matrix_tolerance = 5e-3;

bool is_negligible(double value, double scale) { return std::abs(value) <= 1e-6 * std::abs(scale); }

// What multiplies a camera's second and third axes to give `up` and `forward`.
double up_sign(CameraAxes axes) { return axes == CameraAxes::opengl ? 1 : -1; }
double forward_sign(CameraAxes axes) { return -up_sign(axes); }

// Throws unless the pose is a rotation, a uniform scale and a translation.
Transform checked_pose(const Double4x4& pose) {
  if (!std::ranges::all_of(pose, is_finite<double, 4>)) throw Error("the pose holds a number that is not finite");
  const auto& [x, y, z, w] = pose[3];
  if (!is_negligible(length({x, y, z}), 1) || !is_negligible(w - 1, 1)) {
    throw Error(fmt::format("the pose's last row is {}, not 0, 0, 0, 1; transpose it if it is for row vectors",
                            fmt::join(pose[3], ", ")));
  }
  const Transform map{{pose[0], pose[1], pose[2]}};
  const double scale = std::cbrt(determinant(map));
  if (!std::isnormal(scale)) throw Error("the pose is singular; give a rotation and a translation");
  if (scale < 0) throw Error("the pose is a mirror image; negate one of the camera's axes to make it right-handed");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Double3 own = column(map, axis) * (1 / scale);
    const Double3 next = column(map, (axis + 1) % 3) * (1 / scale);
    if (std::max(std::abs(length(own) - 1), std::abs(dot(own, next))) > matrix_tolerance)
      throw Error("the pose is sheared or unevenly scaled; give a rotation and a translation");
  }
  return map;
}

Camera camera_at(const Intrinsics& intrinsics, const Transform& to_world, CameraAxes axes) {
  validate(intrinsics);
  return {.eye = column(to_world, 3),
          .forward = unit(column(to_world, 2)) * forward_sign(axes),
          .up = unit(column(to_world, 1)) * up_sign(axes),
          .fov = 2 * std::atan(intrinsics.height / (2 * intrinsics.fy)) / degree,
          .aspect = intrinsics.width / intrinsics.fx * intrinsics.fy / intrinsics.height,
          .intrinsics = intrinsics};
}

Transform rotation_of(const Camera& camera, CameraAxes axes, const Double3& translation) {
  const CameraFrame frame = frame_of(camera);
  return from_columns(frame.right, frame.up * up_sign(axes), frame.forward * forward_sign(axes), translation);
}

// Adding zero turns -0 into 0.
Double4x4 matrix_of(const Transform& map) {
  Double4x4 matrix{map.rows[0], map.rows[1], map.rows[2], {0, 0, 0, 1}};
  for (auto& row : matrix) std::ranges::for_each(row, [](double& value) { value += 0.0; });
  return matrix;
}

// Whether the lens takes some point to `target`, and does not fold over between its axis and that point.
bool has_ray(const LensDistortion& lens, Vec2 target) {
  constexpr int steps = 8;
  const Vec2 point = lens.undistort<ExactMath>(target);
  for (int step = 1; step < steps; ++step) {
    const float share = static_cast<float>(step) / steps;
    if (!(lens.distort<ExactMath>({point.x * share, point.y * share}).determinant() > 0)) return false;
  }
  const Vec2 reached = lens.distort<ExactMath>(point).point;
  return std::hypot(reached.x - target.x, reached.y - target.y) <= 1e-5F * std::hypot(target.x, target.y);
}

}  // namespace

CameraFrame frame_of(const Camera& camera) {
  const Double3 forward = unit(camera.forward);
  const Double3 right = unit(cross(forward, camera.up));
  return {right, cross(right, forward), forward};
}

double view_height(const Camera& camera) {
  return camera.orthographic_height > 0 ? camera.orthographic_height
                                        : 2 * std::tan(camera.fov * std::numbers::pi / 360);
}

bool is_distorted(const Camera& camera) { return camera.intrinsics && camera.intrinsics->distortion != Distortion{}; }

void validate(const Intrinsics& intrinsics) {
  require_within("the camera's width", intrinsics.width, 1, Settings::max_side);
  require_within("the camera's height", intrinsics.height, 1, Settings::max_side);
  require_within("the focal length fx", intrinsics.fx, 1e-6, 1e12);
  require_within("the focal length fy", intrinsics.fy, 1e-6, 1e12);
  require_within("the principal point's cx", intrinsics.cx, -1e7, 1e7);
  require_within("the principal point's cy", intrinsics.cy, -1e7, 1e7);
  for (const double value : intrinsics.distortion) require_within("the distortion coefficient", value, -1e9, 1e9);
}

void require_rays(const Intrinsics& intrinsics, const Crop& window) {
  const LensDistortion lens = LensDistortion::of(intrinsics.distortion.data());
  for (const double down : {0.0, 0.5, 1.0}) {
    for (const double across : {0.0, 0.5, 1.0}) {
      const double x = window.left + across * window.width;
      const double y = window.top + down * window.height;
      if (has_ray(lens, {static_cast<float>((x - intrinsics.cx) / intrinsics.fx),
                         static_cast<float>((y - intrinsics.cy) / intrinsics.fy)})) {
        continue;
      }
      throw Error(
          fmt::format("the lens's distortion folds over inside the frame, so no ray reaches the pixel {},{}; "
                      "check its coefficients, or render the middle with `Settings::crop`",
                      x, y));
    }
  }
}

Intrinsics intrinsics_from_opencv(const Double3x3& k, std::uint32_t width, std::uint32_t height,
                                  const Distortion& distortion) {
  const Intrinsics intrinsics{width, height, k[0][0], k[1][1], k[0][2], k[1][2], distortion};
  validate(intrinsics);
  if (!is_negligible(std::hypot(k[2][0], k[2][1]), 1) || !is_negligible(k[2][2] - 1, 1)) {
    throw Error(
        fmt::format("the calibration matrix's last row is {}, not 0, 0, 1; transpose it if it is for row vectors",
                    fmt::join(k[2], ", ")));
  }
  if (!is_negligible(std::hypot(k[0][1], k[1][0]), k[0][0]))
    throw Error("the calibration matrix has skew, which is not rendered; set it to 0");
  return intrinsics;
}

Camera camera_from_camera_to_world(const Intrinsics& intrinsics, const Double4x4& pose, CameraAxes axes) {
  return camera_at(intrinsics, checked_pose(pose), axes);
}

Camera camera_from_world_to_camera(const Intrinsics& intrinsics, const Double4x4& pose, CameraAxes axes) {
  const Transform map = checked_pose(pose);
  const Double3 eye = map_vector(transposed(cofactors(map)), column(map, 3)) * (-1 / determinant(map));
  return camera_at(intrinsics, translation_by(eye) * transposed(map), axes);
}

Camera camera_from_opengl(const Double4x4& projection, const Double4x4& view, std::uint32_t width,
                          std::uint32_t height) {
  if (!std::ranges::all_of(projection, is_finite<double, 4>))
    throw Error("the projection holds a number that is not finite");
  const auto& [x, y, z, w] = projection;
  const bool orthographic = w[2] == 0;
  const double scale = orthographic ? w[3] : -w[2];
  const std::size_t shift = orthographic ? 3 : 2;  // the column that moves the frame's centre
  const std::size_t unused = orthographic ? 2 : 3;
  const auto is_zero = [&](double value) { return is_negligible(value, scale); };
  if (!(scale > 0) ||
      !std::ranges::all_of(std::array{x[1], y[0], x[unused], y[unused], w[0], w[1], w[unused]}, is_zero)) {
    throw Error("the projection is not that of glFrustum or glOrtho; transpose it if it is for row vectors");
  }
  if (!(x[0] > 0 && y[1] > 0)) throw Error("the projection flips or flattens the image; give it a positive diagonal");
  const double sign = orthographic ? 1 : -1;
  const Intrinsics intrinsics{width,
                              height,
                              0.5 * width * x[0] / scale,
                              0.5 * height * y[1] / scale,
                              0.5 * width * (1 + sign * x[shift] / scale),
                              0.5 * height * (1 - sign * y[shift] / scale)};
  Camera camera = camera_from_world_to_camera(intrinsics, view, CameraAxes::opengl);
  if (!orthographic) return camera;
  // Unlike an angle, a length in the camera's space changes with the view's scale.
  const double view_scale = std::cbrt(determinant({{view[0], view[1], view[2]}}));
  if (std::abs(view_scale - 1) > 1e-6) {
    camera.intrinsics->fx *= view_scale;
    camera.intrinsics->fy *= view_scale;
  }
  camera.orthographic_height = height / camera.intrinsics->fy;
  return camera;
}

Intrinsics intrinsics_of(const Camera& camera, std::uint32_t width, std::uint32_t height) {
  if (!camera.intrinsics) {
    const bool orthographic = camera.orthographic_height > 0;
    const double focal = height / (orthographic ? camera.orthographic_height : 2 * std::tan(0.5 * camera.fov * degree));
    return {width, height, focal, focal, 0.5 * width, 0.5 * height};
  }
  const Intrinsics& own = *camera.intrinsics;
  const double across = static_cast<double>(width) / own.width;
  const double down = static_cast<double>(height) / own.height;
  return {width, height, own.fx * across, own.fy * down, own.cx * across, own.cy * down, own.distortion};
}

Double4x4 camera_to_world(const Camera& camera, CameraAxes axes) {
  return matrix_of(rotation_of(camera, axes, camera.eye));
}

Double4x4 world_to_camera(const Camera& camera, CameraAxes axes) {
  return matrix_of(transposed(rotation_of(camera, axes, {})) * translation_by(camera.eye * -1));
}

}  // namespace warpath
