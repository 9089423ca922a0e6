// Adding the light that a camera or bounce ray hits, weighted by MIS against having sampled that light.
#pragma once

#include "megakernel/path/path.h"
#include "megakernel/shade/lights.h"
#include "megakernel/shade/tracking.h"

namespace warpath {

// The MIS weight of a light sample, whose pdf is zero for a delta light.
template <typename Kernel>
WARPATH_FUNCTION float light_sample_weight(const RenderView& render, float light_pdf, float bounce_pdf) {
  if (!(light_pdf > 0) || (Kernel::has(feature::ablations) && render.ablations.only_light_samples)) return 1;
  if (Kernel::has(feature::ablations) && render.ablations.only_bsdf_samples) return 0;
  return power_heuristic<typename Kernel::Math>(light_pdf, bounce_pdf);
}

// The MIS weight of a bounce ray, whose pdf is above zero.
template <typename Kernel>
WARPATH_FUNCTION float bounce_weight(const RenderView& render, float bounce_pdf, float light_pdf) {
  if (Kernel::has(feature::ablations) && render.ablations.only_bsdf_samples) return 1;
  if (Kernel::has(feature::ablations) && render.ablations.only_light_samples) return light_pdf > 0 ? 0 : 1;
  return power_heuristic<typename Kernel::Math>(bounce_pdf, light_pdf);
}

template <typename Kernel>
WARPATH_FUNCTION void add_sky(const RenderView& render, Path& path) {
  if (Kernel::has(feature::layers) && render.transparent && path.bounces == 0) return;
  // Behind transparent glass, the grey part of the throughput comes off alpha, and only its tint shows the sky.
  if (Kernel::has(feature::compositing) && path.sight == Sight::through_glass) {
    const float grey = path.grey_throughput();
    const float passed = grey * path.media.roulette_factor;  // alpha is not scaled by refraction, as radiance is
    if (fabsf(passed) < infinity) render.film.add(path.slot, render.film.alpha, -passed);
    path.throughput = path.throughput - splat(grey);
  }
  const SceneView& scene = scene_of<Kernel>(render, path);
  const SkyValue sky = sky_toward<Kernel>(scene.sky, path.direction);
  Vec3 radiance = sky.radiance;
  if (path.is_guided<Kernel>() && path.pdf > 0) {
    const float pdf = guided_sky_pdf<typename Kernel::Math>(render.guide.cells[path.cell], path.direction, sky.pdf);
    radiance *= bounce_weight<Kernel>(render, path.pdf, pdf);
  } else if (Kernel::has(feature::sky_map) && sky.pdf > 0 && path.pdf > 0) {
    radiance *= bounce_weight<Kernel>(render, path.pdf, sky.pdf * scene.lights.sky_share);
  }
  path.radiance = madd(path.throughput, radiance, path.radiance);
}

// The camera sees only sphere lights.
template <typename Kernel>
WARPATH_FUNCTION bool may_meet_sized_lights(const SceneView& scene, const Path& path) {
  return scene.lights.sized_count > 0 && (path.bounces > 0 || Kernel::has(feature::sphere_lights)) &&
         !path.is_in_shadow_segment<Kernel>();
}

// For a ray that ends at `limit`. A rectangle that lies on the surface there is met first.
template <typename Kernel>
WARPATH_FUNCTION void add_sized_lights(const RenderView& render, Path& path, float limit) {
  using Math = typename Kernel::Math;
  const SceneView& scene = scene_of<Kernel>(render, path);
  const Lights& lights = scene.lights;
  const Receiver receiver{path.has_left_receiver<Kernel>() ? path.receiver_position : path.origin,
                          path.receiver_normal};
  float total = 0;
#pragma unroll 1
  for (std::uint32_t index = 0; index < lights.sized_count; ++index) {
    const SizedLight light = bvh::load(lights.sized() + index);
    if (Kernel::has(feature::sphere_lights) && path.bounces == 0 && !light.is_sphere()) continue;
    const float distance = distance_to_light<Kernel>(light, path.origin, path.direction);
    if (!(distance > 0 && distance * LightSample::near_limit <= limit)) continue;
    Vec3 radiance = light.radiance;
    if (Kernel::has(feature::absorption) && path.media.absorber != no_medium && !light.is_sun()) {
      radiance *= transmittance<Kernel>(scene, path.media.absorber, distance);
    }
    if constexpr (Kernel::has(feature::volumes)) {
      radiance = fly<Kernel>(scene.volumes, path.volume.index, {path.origin, path.direction, distance}, radiance, false,
                             path.sampler, path.dimension(VolumeDimension::sized_light))
                     .weight;
    }
    if (path.pdf > 0) {
      if (total == 0) total = choose_sized_light<Kernel>(lights, receiver, 0).total;
      const float share = path.is_guided<Kernel>() ? render.guide.cells[path.cell].groups.pmf(light_group::sized)
                                                   : 1 - lights.unsized_share();
      const float pmf = sized_pmf<Math>(share, importance_of<Kernel>(light, receiver), total);
      if (pmf > 0) {
        const float whole = distance + dot(path.origin - receiver.position, path.direction);
        const float pdf = light.is_sun() ? sun_pdf<Math>(light)
                          : is_sphere<Kernel>(light)
                              ? Math::reciprocal(SphereCone<Math>(light, receiver.position).solid_angle())
                              : SphericalRectangle<Math>(light, receiver.position).pdf(whole);
        radiance *= bounce_weight<Kernel>(render, path.pdf, pmf * pdf);
      }
    }
    path.radiance = madd(path.throughput, radiance, path.radiance);
  }
}

template <typename Kernel>
WARPATH_FUNCTION void add_emission(const RenderView& render, Path& path, const bvh::Hit& hit, const Surface& surface) {
  const SceneView& scene = scene_of<Kernel>(render, path);
  using Math = typename Kernel::Math;
  const MaterialRecord& material = scene.materials[surface.material];
  if (!surface.front && !material.is(MaterialRecord::double_sided)) return;
  Vec3 radiance = emission<Kernel>(scene, material, surface.attributes);
  // Light samples know only the flat normal, and the two must agree wherever they share the light.
  const Vec3 coat_normal = path.pdf > 0 ? surface.normal : surface.smooth_normal;
  radiance = under_coat<Kernel>(scene, material, surface.attributes, -dot(coat_normal, path.direction), radiance);
  if (path.pdf > 0) {
    const bool crossed = path.has_left_receiver<Kernel>();
    const Vec3 receiver = crossed ? path.receiver_position : path.origin;
    const Vec3 offset = surface.position - receiver;
    const float distance_squared = crossed ? dot(offset, offset) : square(hit.distance);
    const LightTrail trail = trail_to<Kernel>(scene, hit.instance, surface.id);
    LightCut::Subtree subtree{scene.lights.root, 0};
    float share = scene.lights.tree_share;
    if (path.is_guided<Kernel>()) {
      const std::uint32_t group = render.guide.cut->group_of_trail[trail % (1U << LightCut::max_depth)];
      subtree = render.guide.cut->subtrees[group];
      share = render.guide.cells[path.cell].groups.pmf(group);
    }
    const float pmf = emitter_pmf<Kernel>(scene, subtree.root, trail >> subtree.depth, {receiver, path.receiver_normal},
                                          hit.instance, surface.id, time_of<Kernel>(scene, path.sampler));
    const float projected_area = max(surface.area * -dot(surface.normal, path.direction), 1e-35F);
    const float pdf = Math::divide(pmf * share * distance_squared, projected_area);
    // See weigh_light_sample().
    if (Kernel::has(feature::compositing) && path.sight == Sight::from_catcher && pdf > 0) return;
    radiance *= bounce_weight<Kernel>(render, path.pdf, pdf);
  }
  path.radiance = madd(path.throughput, radiance, path.radiance);
}

}  // namespace warpath
