// From a pixel to a ray: the pixel filter, the projection and the lens.
#pragma once

#include "bvh/math/geometry.h"
#include "bvh/math/policy.h"
#include "megakernel/shade/distortion.h"
#include "megakernel/shade/sampler.h"

namespace warpath {

struct CameraRecord {
  static constexpr int filter_steps = 1024;
  static constexpr std::uint32_t filter_dimension = 0;
  static constexpr std::uint32_t lens_dimension = 1;

  Vec3 eye;
  Vec3 right, down, forward;  // unit
  Vec2 center;                // the principal point, in pixels
  Vec2 pixel_size;            // at distance 1; if orthographic, at any distance
  bool orthographic;
  bool is_distorted;
  float aperture;  // the lens's radius
  float focus_distance;

  // Null for the box filter. Otherwise the filter's inverse CDF: filter_steps + 1 distances from the pixel's centre.
  // The filter is importance sampled, so every sample counts for one pixel with weight 1.
  const float* filter;

  LensDistortion distortion;
};

WARPATH_FUNCTION float filter_offset(const float* filter, float u) {
  if (filter == nullptr) return u - 0.5F;
  const float place = fabsf(fmaf(u, 2, -1)) * CameraRecord::filter_steps;
  const int step = min(static_cast<int>(place), CameraRecord::filter_steps - 1);
  return copysignf(mix(filter[step], filter[step + 1], place - static_cast<float>(step)), u - 0.5F);
}

// From the middle of the lens, through the point `offset` from a pixel's centre. The direction reaches a depth of 1.
template <typename Math, bool may_distort>
WARPATH_FUNCTION Ray pinhole_ray(const CameraRecord& camera, std::uint32_t x, std::uint32_t y, Vec2 offset) {
  Vec2 point{((static_cast<float>(x) + 0.5F - camera.center.x) + offset.x) * camera.pixel_size.x,
             ((static_cast<float>(y) + 0.5F - camera.center.y) + offset.y) * camera.pixel_size.y};
  if (may_distort && camera.is_distorted) point = camera.distortion.undistort<Math>(point);
  const Vec3 on_film = madd(camera.right, point.x, camera.down * point.y);
  return {camera.orthographic ? camera.eye + on_film : camera.eye,
          camera.orthographic ? camera.forward : camera.forward + on_film, infinity};
}

// The directions of these two have unit length.
template <typename Math>
WARPATH_FUNCTION Ray central_ray(const CameraRecord& camera, std::uint32_t x, std::uint32_t y) {
  const Ray ray = pinhole_ray<Math, true>(camera, x, y, {0, 0});
  return {ray.origin, normalize<Math>(ray.direction), infinity};
}

template <typename Math, bool may_distort = true>
WARPATH_FUNCTION Ray camera_ray(const CameraRecord& camera, std::uint32_t x, std::uint32_t y, const Sampler& sampler) {
  const Vec2 u = sampler.two(CameraRecord::filter_dimension);
  const Vec2 offset{filter_offset(camera.filter, u.x), filter_offset(camera.filter, u.y)};
  const Ray pinhole = pinhole_ray<Math, may_distort>(camera, x, y, offset);
  Vec3 origin = pinhole.origin;
  Vec3 direction = pinhole.direction;
  if (camera.aperture > 0) {
    const Vec2 v = sampler.two(CameraRecord::lens_dimension);
    const Vec2 circle = Math::on_circle(v.y - 0.5F);
    const Vec3 on_lens = madd(camera.right, circle.x, camera.down * circle.y) * (camera.aperture * Math::sqrt(v.x));
    origin += on_lens;
    direction = madd(direction, camera.focus_distance, -on_lens);
  }
  return {origin, normalize<Math>(direction), infinity};
}

}  // namespace warpath
