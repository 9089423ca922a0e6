// The state of one path between two rays, and how a path begins and ends. path_storage.h packs it into memory.
#pragma once

#include "megakernel/path/job.h"
#include "megakernel/path/path_scene.h"
#include "megakernel/shade/attributes.h"

namespace warpath {

// The sampler's dimensions at each vertex of a path, after the camera's.
enum class Dimension : std::uint32_t { light, light_point, lobe, direction, roulette, ray_alpha, shadow_alpha, count };

// Each segment of a ray through media has these. Few paths need them, so they are hashed, and take no place above.
enum class VolumeDimension : std::uint32_t { flight, shadow, direction, roulette, sized_light };

// One of each for the whole path.
inline constexpr std::uint32_t wavelength_dimension = 0xFFFFFFFFU;
inline constexpr std::uint32_t tint_dimension = 0xFFFFFFFDU;

// The bits of Path::marks. They are stored in their places in the status word.
namespace mark {

inline constexpr std::uint32_t restarted = 1U << 22;       // its camera ray no longer starts on the lens
inline constexpr std::uint32_t crossed_pane = 1U << 23;    // or a null surface, since the bounce that `pdf` describes
inline constexpr std::uint32_t has_wavelength = 1U << 24;  // its throughput includes the wavelength's colour
inline constexpr std::uint32_t guided = 1U << 25;

}  // namespace mark

// How a path stands to the camera, under feature::compositing. It is stored with the film slot.
enum class Sight : std::uint32_t {
  ordinary,
  through_glass,  // since the camera, it has only passed transparent glass
  from_catcher,   // caught, at its last vertex
  caught,
};

// A guided path's receiver normal has zeros in the lowest byte of each component, and its cell is stored there.
WARPATH_FUNCTION Vec3 with_low_bytes(Vec3 normal, std::uint32_t bytes) {
  const auto with = [&](float x, int byte) {
    return bits_as<float>(with_low_byte(bits_as<std::uint32_t>(x), bytes, byte));
  };
  return {with(normal.x, 0), with(normal.y, 1), with(normal.z, 2)};
}

WARPATH_FUNCTION std::uint32_t low_bytes_of(Vec3 normal) {
  const auto byte = [](float x) { return bits_as<std::uint32_t>(x) & 0xFFU; };
  return byte(normal.x) | byte(normal.y) << 8 | byte(normal.z) << 16;
}

struct VolumeState {
  static constexpr std::uint32_t max_segments = 1U << 16;  // a path with more is absorbed

  std::uint32_t index = no_volume;  // the medium that the path's ray is in
  std::uint32_t segments = 0;       // since the last bounce
  float to_light = 0;               // above zero while the ray is a segment of a shadow ray

  WARPATH_FUNCTION bool is_default() const { return index == no_volume && segments == 0 && to_light == 0; }
};

// The bounce ray, while the shadow ray is traced in segments.
struct WaitingRay {
  Vec3 origin;
  std::uint32_t volume;
  Vec3 direction;
  std::uint32_t exists;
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
  Vec3 receiver_position;  // only with mark::crossed_pane; otherwise it is `origin`
  std::uint32_t cell;      // in Guide::cells; only with mark::guided

  Media media;
  std::uint32_t marks;
  std::uint32_t passed_hulls;  // the MaterialRecord::hull_bit of each hull that it ignores

  // A subtree that neither the shadow ray nor the bounce ray can hit.
  bvh::Reference skipped = bvh::no_reference;

  VolumeState volume;
  WaitingRay waiting;
  Sight sight = Sight::ordinary;

  WARPATH_FUNCTION std::uint32_t dimension(Dimension use) const {
    return CameraRecord::lens_dimension + 1 + bounces * static_cast<std::uint32_t>(Dimension::count) +
           static_cast<std::uint32_t>(use);
  }

  WARPATH_FUNCTION std::uint32_t dimension(VolumeDimension use) const {
    return hash(hash(bounces + 1) + 8 * volume.segments + static_cast<std::uint32_t>(use)) | 0x80000000U;
  }

  WARPATH_FUNCTION Ray ray() const { return {origin, direction, infinity}; }

  WARPATH_FUNCTION void count_bounce() {
    ++bounces;
    volume.segments = 0;
  }

  WARPATH_FUNCTION bool is_from_camera() const { return bounces == 0 ? !is_caught() : sight == Sight::through_glass; }
  WARPATH_FUNCTION bool is_caught() const { return sight >= Sight::from_catcher; }

  // The part of the throughput that alpha can stand for.
  WARPATH_FUNCTION float grey_throughput() const { return min(min(throughput.x, throughput.y), throughput.z); }

  template <typename Kernel>
  WARPATH_FUNCTION bool is_guided() const {
    return Kernel::has(feature::guiding) && (marks & mark::guided) != 0;
  }

  template <typename Kernel>
  WARPATH_FUNCTION bool is_in_shadow_segment() const {
    return Kernel::has(feature::shadow_segments) && volume.to_light > 0;
  }

  // Whether the last bounce was at `receiver_position`, and not at `origin`.
  template <typename Kernel>
  WARPATH_FUNCTION bool has_left_receiver() const {
    return Kernel::has(feature::panes | feature::shadow_segments) && (marks & mark::crossed_pane) != 0;
  }
};

// Needs the path's film slot, if the scene has variants.
template <typename Kernel>
WARPATH_FUNCTION const SceneView& scene_of(const RenderView& render, const Path& path) {
  return scene_of<Kernel>(render, path.slot, path.sampler);
}

template <typename Kernel>
WARPATH_FUNCTION Path begin_path(const RenderView& render, Job job) {
  const std::uint32_t x = render.left + job.x;
  const std::uint32_t y = render.top + job.y;
  const ViewRecord& view = render.views[job.view];
  Sampler sampler(view.seed, y * render.frame_width + x, job.sample);
  if (Kernel::has(feature::ablations) && render.ablations.white_noise) sampler = sampler.unstratified();
  const bool guided = Kernel::has(feature::guiding) && render.guide.grids != nullptr &&
                      job.sample >= render.guide.grids[job.view].first_sample;
  const Ray ray = camera_ray<typename Kernel::Math, Kernel::has(feature::distortion)>(
      camera_of<Kernel>(render, job.view, sampler), x, y, sampler);
  return {.sampler = sampler,
          .slot = render.film.slot((job.view * render.height + job.y) * render.width + job.x, job.sample),
          .origin = ray.origin,
          .direction = ray.direction,
          .throughput = splat(1),
          .media = {1, Kernel::has(feature::absorption) ? view.media.absorber : no_medium,
                    Kernel::has(feature::nested_solids) ? view.media.solids : SolidSet{}},
          .marks = guided ? mark::guided : 0,
          .volume = {render.scene.has_volumes<Kernel>() ? render.scene.volumes.at_camera : no_volume}};
}

WARPATH_FUNCTION float luminance_of(Vec3 radiance) { return dot(radiance, Vec3{0.2126F, 0.7152F, 0.0722F}); }

template <typename Kernel>
WARPATH_FUNCTION Vec3 clamp_sample(const RenderView& render, Vec3 radiance) {
  const float peak = max_component(radiance);
  return peak > render.clamp ? radiance * Kernel::Math::divide(render.clamp, peak) : radiance;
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
    radiance = clamp_sample<Kernel>(render, radiance);
    if (max_component(radiance) > max_sample_value) atomic_add(&faults.capped, 1U);
  }
  if (Kernel::has(feature::compositing) && path.is_caught())
    return render.film.add(path.slot, render.film.catcher + CatcherChannel::lit, luminance_of(radiance));
  render.film.add(path.slot, 0, radiance);
}

}  // namespace warpath
