// A path in participating media: scattering in them, crossing their boundaries, and shadow rays through them.
//
// A shadow ray's transmittance depends on the boundaries along it, in their order. So where it can cross any, it is
// traced in closest-hit segments. To a scheduler those are bounce rays, and the true bounce ray waits in Path::waiting.
#pragma once

#include "megakernel/path/camera_hits.h"
#include "megakernel/path/compositing.h"
#include "megakernel/path/hit_light.h"
#include "megakernel/path/next_rays.h"
#include "megakernel/path/roulette.h"
#include "megakernel/shade/bsdf.h"
#include "megakernel/shade/phase.h"

namespace warpath {

// The medium of a ray that leaves `surface`, on its far side if `through`.
template <typename Kernel>
WARPATH_FUNCTION std::uint32_t volume_beside(const SceneView& scene, const Path& path, const Surface& surface,
                                             bool through) {
  const MaterialRecord& material = scene.materials[surface.material];
  if (!Kernel::has(feature::volumes) || !material.is(MaterialRecord::bounds_volumes)) return path.volume.index;
  return through == surface.front ? material.volume_inside : material.volume_outside;
}

// Call it last, with the vertex's requests and the medium of its shadow ray.
template <typename Kernel, typename Storage>
WARPATH_FUNCTION Requests attenuate_shadow_ray(const Volumes& volumes, Path& path, const Requests& requests,
                                               std::uint32_t volume, const Storage& storage) {
  using Math = typename Kernel::Math;
  if (!requests.shadow) return requests;
  const Ray& given = requests.shadow_ray;
  const float length = Math::sqrt(max(dot(given.direction, given.direction), 1e-30F));
  const Ray ray{given.origin, given.direction * Math::reciprocal(length), given.limit * length};
  if (!Kernel::has(feature::shadow_segments) || !volumes.has_segments) {
    if (volume == no_volume) return requests;
    const VolumeRecord& record = volumes.records[volume];
    path.unshadowed *= exp_of_minus<Math>(record.extinction * VolumeSpan::of<Math>(record, ray).length());
    storage.store_unshadowed(path);
    return {max_component(path.unshadowed) > 0, requests.bounce, given};
  }
  path.waiting = {path.origin, path.volume.index, path.direction, requests.bounce};
  path.origin = ray.origin;
  path.direction = ray.direction;
  path.skipped = bvh::no_reference;
  path.volume.index = volume;
  // Each boundary moves the ray by its clearance, so it stops a little short of the light.
  path.volume.to_light = max(fmaf(max_component(abs(ray.origin)), -0x1p-20F, ray.limit * (1 - 0x1p-14F)), 1e-30F);
  return {.bounce = true};
}

// After the medium up to the segment's end has been accounted for.
template <typename Kernel, typename Lobes, typename Storage>
WARPATH_FUNCTION Requests end_shadow_segment(const SceneView& scene, Path& path, const bvh::Hit& hit,
                                             const Storage& storage) {
  storage.load_mis(path);
  if (!hit.found() || hit.distance >= path.volume.to_light) {
    storage.load_radiance(path);
    add_direct_light(path, false);
    storage.store_radiance(path);
  } else {
    const MaterialRecord& material = scene.materials[material_at(scene, hit)];
    const bool pane = is_pane<Lobes>(scene, material);
    if (pane || material.is(MaterialRecord::null_surface)) {
      const Surface surface =
          surface_at<Kernel>(scene, hit, path.origin, path.direction, time_of<Kernel>(scene, path.sampler));
      if (pane) path.unshadowed *= pane_transmittance<Kernel>(scene, surface, path.direction);
      path.origin = surface.origin_for(path.direction, true);
      path.volume.index = volume_beside<Kernel>(scene, path, surface, true);
      path.volume.to_light -= hit.distance;
      storage.store_unshadowed(path);
      if (max_component(path.unshadowed) > 0) return {.bounce = true};
    }
  }
  path.origin = path.waiting.origin;
  path.direction = path.waiting.direction;
  path.volume = {path.waiting.volume};
  path.skipped = bvh::no_reference;
  return {.bounce = path.waiting.exists != 0};
}

template <typename Kernel, typename Storage>
WARPATH_FUNCTION Requests scatter_in_volume(const RenderView& render, Path& path, float distance,
                                            const Storage& storage) {
  using Math = typename Kernel::Math;
  const SceneView& scene = scene_of<Kernel>(render, path);
  const VolumeRecord& volume = scene.volumes.records[path.volume.index];
  if (Kernel::has(feature::absorption) && path.media.absorber != no_medium)
    path.throughput *= transmittance<Kernel>(scene, path.media.absorber, distance);
  const Vec3 position = madd(path.direction, distance, path.origin);
  if (Kernel::has(feature::layers) && path.bounces == 0 && render.film.channels > 3) {
    storage.load_radiance(path);
    record_layers<Kernel>(render, path, distance, position, volume.albedo, -path.direction);
  }
  // A random walk that the camera starts counts once, so that its later rays are not taken for the camera's.
  const bool counts = !volume.is_subsurface || path.bounces == 0;
  if (counts && path.bounces >= render.max_bounces) return {};

  const HenyeyGreenstein<Math> phase{volume.anisotropy};
  Requests requests;
  if (!volume.is_subsurface && has_lights_to_sample<Kernel>(scene.lights)) {
    const LightSample light =
        sample_light<Kernel>(scene, position, {position, {}}, path.sampler, path.dimension(Dimension::light));
    const float value = phase.value(dot(light.direction, path.direction));
    path.unshadowed = path.throughput * light.weight * (value * light_sample_weight<Kernel>(render, light.pdf, value));
    const Ray shadow_ray = light.shadow_ray(position);
    if (Kernel::has(feature::absorption) && path.media.absorber != no_medium && !light.distant) {
      path.unshadowed *=
          transmittance<Kernel>(scene, path.media.absorber, max(dot(shadow_ray.direction, light.direction), 0.0F));
    }
    requests = {max_component(path.unshadowed) > 0, false, shadow_ray};
    storage.store_shadow_ray(requests.shadow_ray);
    storage.store_unshadowed(path);
  }

  const Vec3 direction = phase.sample(path.direction, path.sampler.two(path.dimension(VolumeDimension::direction)));
  path.pdf = volume.is_subsurface ? 0 : phase.value(dot(direction, path.direction));
  path.origin = position;
  path.direction = direction;
  path.receiver_normal = {};
  path.marks &= ~(mark::crossed_pane | mark::restarted);
  path.skipped = bvh::no_reference;
  // No cap on the survival: a cloud's paths are so long that their weights would grow without bound.
  const float brightness =
      max_component(path.throughput) * (Kernel::has(feature::solid_glass) ? path.media.roulette_factor : 1);
  const bool plays = render.roulette.first_bounce != RouletteRule::never && brightness * render.roulette.scale < 1;
  requests.bounce = brightness > 0 && (!plays || survives<Math>(path, brightness * render.roulette.scale,
                                                                path.dimension(VolumeDimension::roulette)));
  if (counts) path.count_bounce();
  if (composites<Kernel>(render)) update_sight<Kernel>(render, path, requests, VertexKind::ordinary, storage);
  return attenuate_shadow_ray<Kernel>(scene.volumes, path, requests, path.volume.index, storage);
}

// Takes the path's ray through its medium. Returns true, and sets `requests`, unless it is a camera or bounce ray that
// has reached `hit`.
template <typename Kernel, typename Lobes, typename Storage>
WARPATH_FUNCTION bool cross_volume(const RenderView& render, Path& path, const bvh::Hit& hit, const Storage& storage,
                                   Requests& requests) {
  const bool shadow = path.is_in_shadow_segment<Kernel>();
  if (++path.volume.segments > VolumeState::max_segments) return true;
  const float limit = hit.found() ? hit.distance : infinity;
  const Ray ray{path.origin, path.direction, shadow ? min(limit, path.volume.to_light) : limit};
  const Flight flight =
      fly<Kernel>(render.scene.volumes, path.volume.index, ray, shadow ? path.unshadowed : path.throughput, !shadow,
                  path.sampler, path.dimension(shadow ? VolumeDimension::shadow : VolumeDimension::flight));
  if (shadow) {
    path.unshadowed = flight.weight;
    requests = end_shadow_segment<Kernel, Lobes>(scene_of<Kernel>(render, path), path, hit, storage);
    return true;
  }
  path.throughput = flight.weight;
  if (max_component(flight.emitted) > 0) {
    storage.load_radiance(path);
    path.radiance += flight.emitted;
    storage.store_radiance(path);
  }
  if (flight.distance < infinity) requests = scatter_in_volume<Kernel>(render, path, flight.distance, storage);
  return flight.distance < infinity;
}

}  // namespace warpath
