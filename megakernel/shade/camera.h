// From a pixel to a ray: the pixel filter, the projection and the lens.
#pragma once

#include "bvh/math/geometry.h"
#include "bvh/math/policy.h"
#include "megakernel/shade/sampler.h"

namespace warpath {

struct CameraRecord {
  static constexpr int filter_steps = 1024;
  static constexpr std::uint32_t filter_dimension = 0;
  static constexpr std::uint32_t lens_dimension = 1;

  Vec3 eye;
  Vec3 right, down, forward;  // unit
  Vec2 center;                // of the frame, in pixels
  float pixel_size;           // at distance 1; if orthographic, at any distance
  bool orthographic;
  float aperture;  // the lens's radius
  float focus_distance;

  // Null for the box filter. Otherwise the filter's inverse CDF: filter_steps + 1 distances from the pixel's centre.
  // The filter is importance sampled, so every sample counts for one pixel with weight 1.
  const float* filter;
};

WARPATH_FUNCTION float filter_offset(const float* filter, float u) {
  if (filter == nullptr) return u - 0.5F;
  const float place = fabsf(fmaf(u, 2, -1)) * CameraRecord::filter_steps;
  const int step = min(static_cast<int>(place), CameraRecord::filter_steps - 1);
  return copysignf(mix(filter[step], filter[step + 1], place - static_cast<float>(step)), u - 0.5F);
}

// The direction has unit length.
template <typename Math>
WARPATH_FUNCTION Ray camera_ray(const CameraRecord& camera, std::uint32_t x, std::uint32_t y, const Sampler& sampler) {
  const Vec2 u = sampler.two(CameraRecord::filter_dimension);
  const float across = (static_cast<float>(x) + 0.5F - camera.center.x) + filter_offset(camera.filter, u.x);
  const float along = (static_cast<float>(y) + 0.5F - camera.center.y) + filter_offset(camera.filter, u.y);
  const Vec3 on_film = madd(camera.right, across * camera.pixel_size, camera.down * (along * camera.pixel_size));
  Vec3 origin = camera.orthographic ? camera.eye + on_film : camera.eye;
  Vec3 direction = camera.orthographic ? camera.forward : camera.forward + on_film;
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
