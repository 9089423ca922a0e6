// The state of one path between two rays, and how a path begins and ends. path_storage.h packs it into memory.
#pragma once

#include "megakernel/path/job.h"
#include "megakernel/path/render_view.h"
#include "megakernel/shade/attributes.h"

namespace warpath {

// The sampler's dimensions at each vertex of a path, after the camera's.
enum class Dimension : std::uint32_t { light, light_point, lobe, direction, roulette, ray_alpha, shadow_alpha, count };

// One for the whole path.
inline constexpr std::uint32_t wavelength_dimension = 0xFFFFFFFFU;

// The bits of Path::marks. They are stored in their places in the status word.
namespace mark {

inline constexpr std::uint32_t restarted = 1U << 22;       // its camera ray no longer starts on the lens
inline constexpr std::uint32_t crossed_pane = 1U << 23;    // since the bounce that `pdf` describes
inline constexpr std::uint32_t has_wavelength = 1U << 24;  // its throughput includes the wavelength's colour

}  // namespace mark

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
  Vec3 receiver_position;  // only with mark::crossed_pane; otherwise it is `origin`

  Media media;
  std::uint32_t marks;
  std::uint32_t passed_hulls;  // the MaterialRecord::hull_bit of each hull that it ignores

  // A subtree that neither the shadow ray nor the bounce ray can hit.
  bvh::Reference skipped = bvh::no_reference;

  WARPATH_FUNCTION std::uint32_t dimension(Dimension use) const {
    return CameraRecord::lens_dimension + 1 + bounces * static_cast<std::uint32_t>(Dimension::count) +
           static_cast<std::uint32_t>(use);
  }

  WARPATH_FUNCTION Ray ray() const { return {origin, direction, infinity}; }
};

template <typename Kernel>
WARPATH_FUNCTION Path begin_path(const RenderView& render, Job job) {
  const std::uint32_t x = render.left + job.x;
  const std::uint32_t y = render.top + job.y;
  const ViewRecord& view = render.views[job.view];
  const Sampler sampler(view.seed, y * render.frame_width + x, job.sample);
  const Ray ray = camera_ray<typename Kernel::Math, Kernel::has(feature::distortion)>(view.camera, x, y, sampler);
  return {.sampler = sampler,
          .slot = render.film.slot((job.view * render.height + job.y) * render.width + job.x, job.sample),
          .origin = ray.origin,
          .direction = ray.direction,
          .throughput = splat(1),
          .media = {1, Kernel::has(feature::absorption) ? view.media.absorber : no_medium,
                    Kernel::has(feature::nested_solids) ? view.media.solids : SolidSet{}}};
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
