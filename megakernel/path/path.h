// The state of one path between two rays, and its beginning and end.
#pragma once

#include "megakernel/path/job.h"
#include "megakernel/path/render_view.h"
#include "megakernel/shade/attributes.h"

namespace warpath {

inline constexpr std::uint32_t no_medium = 0xFFFFFFFFU;

// The sampler's dimensions at each vertex of a path, after the camera's.
enum class Dimension : std::uint32_t { light, light_point, lobe, direction, roulette, ray_alpha, shadow_alpha, count };

// Whether a path that is set aside must keep its `receiver_normal` and `medium`.
template <typename Kernel>
inline constexpr bool needs_side_or_medium = Kernel::has(feature::emitters | feature::absorption);

struct Path {
  Sampler sampler;
  std::uint32_t slot;  // in the film
  std::uint32_t bounces;
  Vec3 origin, direction;  // of the next camera or bounce ray; unit
  Vec3 throughput;
  Vec3 radiance;
  Vec3 unshadowed;  // what joins the radiance if the shadow ray is clear

  // How the last bounce was drawn, to weigh a light that it hits against having sampled that light.
  float pdf;  // zero if lights were no alternative
  Vec3 receiver_normal;

  float eta_squared;     // of the medium, relative to the camera's; roulette ignores its effect on radiance
  std::uint32_t medium;  // the absorbing material that the path is in

  WARPATH_FUNCTION std::uint32_t dimension(Dimension draw) const {
    return CameraRecord::lens_dimension + 1 + bounces * static_cast<std::uint32_t>(Dimension::count) +
           static_cast<std::uint32_t>(draw);
  }

  WARPATH_FUNCTION Ray ray() const { return {origin, direction, infinity}; }
};

// The filter for a path's ray. It calls `get_path` only if it must, so the path may be dear to fetch.
template <typename Kernel, typename GetPath>
WARPATH_FUNCTION auto alpha_filter(const RenderView& render, const GetPath& get_path, bool shadow) {
  return [&render, &get_path, shadow](std::uint32_t instance, std::uint32_t id, Vec2 at) {
    return passes_alpha_test<Kernel>(render.scene, instance, id, at, [&] {
      const Path path = get_path();
      return path.sampler.white(path.dimension(shadow ? Dimension::shadow_alpha : Dimension::ray_alpha));
    });
  };
}

template <typename Kernel>
WARPATH_FUNCTION Path begin_path(const RenderView& render, Job job) {
  const std::uint32_t x = render.left + job.x;
  const std::uint32_t y = render.top + job.y;
  const ViewRecord& view = render.views[job.view];
  const Sampler sampler(view.seed, y * render.frame_width + x, job.sample);
  const Ray ray = camera_ray<typename Kernel::Math>(view.camera, x, y, sampler);
  return {.sampler = sampler,
          .slot = render.film.slot((job.view * render.height + job.y) * render.width + job.x, job.sample),
          .origin = ray.origin,
          .direction = ray.direction,
          .throughput = splat(1),
          .eta_squared = 1,
          .medium = no_medium};
}

template <typename Kernel>
WARPATH_FUNCTION void end_path(const RenderView& render, const Path& path, SampleFaults& faults) {
  Vec3 radiance = path.radiance;
  const float sum = radiance.x + radiance.y + radiance.z;
  if (!(sum < min(render.clamp, max_sample_value))) {
    if (!(sum < infinity)) {
      atomic_add(&faults.lost, 1U);
      return;
    }
    const float peak = max_component(radiance);
    if (peak > render.clamp) radiance *= Kernel::Math::divide(render.clamp, peak);
    if (max_component(radiance) > max_sample_value) atomic_add(&faults.capped, 1U);
  }
  render.film.add(path.slot, 0, radiance);
}

}  // namespace warpath
