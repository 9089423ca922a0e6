// The state of one path between two rays, and how a path begins and ends. path_storage.h packs it into memory.
#pragma once

#include "megakernel/path/job.h"
#include "megakernel/path/render_view.h"
#include "megakernel/shade/attributes.h"

namespace warpath {

inline constexpr std::uint32_t no_medium = 0xFFFFFFFFU;

// The sampler's dimensions at each vertex of a path, after the camera's.
enum class Dimension : std::uint32_t { light, light_point, lobe, direction, roulette, ray_alpha, shadow_alpha, count };

// What a path remembers of the solids that it has entered. Most paths keep the default.
struct Media {
  float eta_squared = 1;  // the squared refractive index, relative to the camera's; roulette ignores its radiance scale
  std::uint32_t absorber = no_medium;  // the absorbing material that the path is in

  WARPATH_FUNCTION bool is_default() const { return eta_squared == 1 && absorber == no_medium; }
};

struct Path {
  Sampler sampler;
  std::uint32_t slot;  // in the film
  std::uint32_t bounces;
  Vec3 origin, direction;  // of the next camera or bounce ray; unit
  Vec3 throughput;
  Vec3 radiance;
  Vec3 unshadowed;  // added to the radiance if the shadow ray is not blocked

  // How the last bounce was sampled, for the MIS weight of a light that it hits.
  float pdf;  // zero after a delta lobe, and for a camera ray
  Vec3 receiver_normal;

  Media media;

  // A subtree that neither the shadow ray nor the bounce ray can hit.
  bvh::Reference skipped = bvh::no_reference;

  WARPATH_FUNCTION std::uint32_t dimension(Dimension use) const {
    return CameraRecord::lens_dimension + 1 + bounces * static_cast<std::uint32_t>(Dimension::count) +
           static_cast<std::uint32_t>(use);
  }

  WARPATH_FUNCTION Ray ray() const { return {origin, direction, infinity}; }
};

// The alpha test for a path's ray. It calls `get_path` only for partly opaque hits, so that may be a slow load.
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
          .throughput = splat(1)};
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
