// One vertex of a path: takes the result of a ray, and says which rays to trace next. It never traces.
//
// This is path tracing with next-event estimation, multiple importance sampling and Russian roulette. Every scheduler
// and both backends drive these same functions.
#pragma once

#include "megakernel/path/path.h"
#include "megakernel/shade/bsdf.h"
#include "megakernel/shade/lights.h"

namespace warpath {

// The shadow ray comes first, and its result goes to add_direct_light(). With neither ray left, the path has ended.
struct Requests {
  bool shadow = false;
  bool bounce = false;  // Path::ray()
  Ray shadow_ray{};
};

// step() hands its keeper each part of its result as soon as that is final. One that puts them in memory frees their
// registers for the rest of the step. This one leaves them where they are.
struct InRegisters {
  WARPATH_FUNCTION void keep_radiance(const Path& /*path*/) const {}
  WARPATH_FUNCTION void keep_shadow(const Path& /*path*/, const Requests& /*requests*/) const {}
};

inline constexpr std::uint32_t first_roulette_bounce = 3;
inline constexpr float max_survival = 0.95F;

WARPATH_FUNCTION void add_direct_light(Path& path, bool blocked) {
  if (!blocked) path.radiance += path.unshadowed;
}

template <typename Kernel>
WARPATH_FUNCTION Vec3 transmittance(const SceneView& scene, std::uint32_t medium, float distance) {
  using Math = typename Kernel::Math;
  const Vec3 depth = scene.materials[medium].absorption * -distance;
  return {Math::exp2(depth.x), Math::exp2(depth.y), Math::exp2(depth.z)};
}

template <typename Kernel>
WARPATH_FUNCTION void add_sky(const RenderView& render, Path& path) {
  if (Kernel::has(feature::layers) && render.transparent && path.bounces == 0) return;
  const SkyValue sky = sky_toward<Kernel>(render.scene.sky, path.direction);
  Vec3 radiance = sky.radiance;
  if (Kernel::has(feature::sky_map) && sky.pdf > 0 && path.pdf > 0) {
    radiance *= power_heuristic<typename Kernel::Math>(path.pdf, sky.pdf * render.scene.lights.sky_share);
  }
  path.radiance = madd(path.throughput, radiance, path.radiance);
}

template <typename Kernel>
WARPATH_FUNCTION void add_emission(const SceneView& scene, Path& path, const bvh::Hit& hit, const Surface& surface) {
  using Math = typename Kernel::Math;
  const MaterialRecord& material = scene.materials[surface.material];
  if (!surface.front && !material.is(MaterialRecord::double_sided)) return;
  Vec3 radiance = emission<Kernel>(scene, material, surface.attributes);
  if (path.pdf > 0) {
    const float pmf = emitter_pmf<Kernel>(scene, {path.origin, path.receiver_normal}, hit.instance, surface.id);
    const float seen_area = max(surface.area * -dot(surface.normal, path.direction), 1e-35F);
    const float pdf = Math::divide(pmf * scene.lights.tree_share * square(hit.distance), seen_area);
    radiance *= power_heuristic<Math>(path.pdf, pdf);
  }
  path.radiance = madd(path.throughput, radiance, path.radiance);
}

WARPATH_FUNCTION void record_layers(const FilmView& film, const Path& path, const bvh::Hit& hit, const Surface& surface,
                                    const MaterialParameters& parameters) {
  if (film.albedo != no_layer) film.add(path.slot, film.albedo, parameters.base_color);
  if (film.normal != no_layer) film.add(path.slot, film.normal, parameters.normal);
  if (film.depth != no_layer) film.add(path.slot, film.depth, hit.distance);
  if (film.position != no_layer) film.add(path.slot, film.position, surface.position);
  if (film.alpha != no_layer) film.add(path.slot, film.alpha, 1.0F);
}

// The absorbing material on the way of a ray that leaves `surface`.
WARPATH_FUNCTION std::uint32_t medium_beyond(const SceneView& scene, const Path& path, const Surface& surface,
                                             bool through) {
  const MaterialRecord& material = scene.materials[surface.material];
  if (!through || !material.is(MaterialRecord::solid)) return path.medium;
  return surface.front && material.is(MaterialRecord::absorbs) ? surface.material : no_medium;
}

template <typename Kernel, typename Lobes>
WARPATH_FUNCTION void sample_direct_light(const SceneView& scene, Path& path, const Surface& surface,
                                          const Bsdf<Lobes>& bsdf, Requests& requests) {
  using Math = typename Kernel::Math;
  const Receiver receiver{madd(surface.normal, surface.clearance, surface.position), bsdf.receiver_normal()};
  const LightSample light =
      sample_light<Kernel>(scene, surface.position, receiver, path.sampler, path.dimension(Dimension::light));
  if (!(max_component(light.weight) > 0)) return;
  const BsdfValue scattering = bsdf.evaluate(light.direction);
  path.unshadowed = path.throughput * scattering.value * light.weight;
  if (light.pdf > 0) path.unshadowed *= power_heuristic<Math>(light.pdf, scattering.pdf);

  const bool through = bsdf.passes_through(light.direction);
  requests.shadow_ray = light.shadow_ray(surface.origin_for(light.direction, through));
  if (Kernel::has(feature::absorption) && !light.distant) {
    const std::uint32_t medium = medium_beyond(scene, path, surface, through);
    const float distance = dot(requests.shadow_ray.direction, light.direction);
    if (medium != no_medium) path.unshadowed *= transmittance<Kernel>(scene, medium, max(distance, 0.0F));
  }
  requests.shadow = max_component(path.unshadowed) > 0;
}

// Returns whether the path goes on.
template <typename Kernel, typename Lobes>
WARPATH_FUNCTION bool scatter(const RenderView& render, Path& path, const Surface& surface, const Bsdf<Lobes>& bsdf) {
  const float choice = bsdf.lambertian() ? 0 : path.sampler.one(path.dimension(Dimension::lobe));
  const BsdfSample sample = bsdf.sample(choice, path.sampler.two(path.dimension(Dimension::direction)));
  const bool through = bsdf.passes_through(sample.in);
  path.throughput *= sample.weight;
  path.origin = surface.origin_for(sample.in, through);
  path.direction = sample.in;
  path.pdf = sample.pdf;
  path.receiver_normal = bsdf.receiver_normal();
  if (through) path.eta_squared *= square(bsdf.eta());
  if (Kernel::has(feature::absorption)) path.medium = medium_beyond(render.scene, path, surface, through);

  float survival = max_component(path.throughput);
  if (path.bounces + 1 < first_roulette_bounce) return survival > 0;
  if (Kernel::has(feature::transmission)) survival *= path.eta_squared;
  survival = min(survival, max_survival);
  if (!(unit_float(path.sampler.white(path.dimension(Dimension::roulette))) < survival)) return false;
  path.throughput *= Kernel::Math::reciprocal(survival);
  return true;
}

// `Lobes` is `Kernel`, or one that lacks features which `parameters` has no use for.
template <typename Kernel, typename Lobes, typename Keeper>
WARPATH_FUNCTION Requests leave(const RenderView& render, Path& path, const Surface& surface,
                                const MaterialParameters& parameters, const Keeper& keeper) {
  const SceneView& scene = render.scene;
  const Bsdf<Lobes> bsdf(scene.tables, parameters, surface.normal, -path.direction, render.single_scatter);
  Requests requests;
  if (has_lights_to_sample(scene.lights) && !bsdf.is_delta()) {
    sample_direct_light<Kernel>(scene, path, surface, bsdf, requests);
    keeper.keep_shadow(path, requests);
  }
  requests.bounce = scatter<Kernel>(render, path, surface, bsdf);
  ++path.bounces;
  if (path.bounces == render.max_bounces && !scene.rays_find_light) requests.bounce = false;
  return requests;
}

// Glass makes the BSDF much longer and hungrier for registers, so a scheduler that shades glass apart can have a
// second one without it. Beside coatings the saving would be small.
template <typename Kernel>
inline constexpr bool has_opaque_bsdf = Kernel::has(feature::transmission) && !Kernel::has(feature::coatings);

// `hit` is the closest along Path::ray(). With `two_bsdfs`, `opaque` promises that its material transmits nothing.
// That changes no bit.
template <typename Kernel, bool two_bsdfs = false, typename Keeper = InRegisters>
WARPATH_FUNCTION Requests step(const RenderView& render, Path& path, const bvh::Hit& hit, bool opaque = false,
                               const Keeper& keeper = {}) {
  const SceneView& scene = render.scene;
  if (!hit.found()) {
    add_sky<Kernel>(render, path);
    keeper.keep_radiance(path);
    return {};
  }
  const Surface surface = surface_at<Kernel>(scene, hit, path.origin, path.direction);
  const MaterialRecord& material = scene.materials[surface.material];
  if (Kernel::has(feature::absorption)) {
    // The back of a solid proves that the ray was in it, also if the camera is, or after a solid nested within.
    if (!surface.front && material.is(MaterialRecord::absorbs)) path.medium = surface.material;
    if (path.medium != no_medium) path.throughput *= transmittance<Kernel>(scene, path.medium, hit.distance);
  }
  if (Kernel::has(feature::emitters) && material.is(MaterialRecord::emits)) {
    add_emission<Kernel>(scene, path, hit, surface);
  }

  const MaterialParameters parameters = parameters_at<Kernel>(scene, material, surface);
  if (Kernel::has(feature::layers) && path.bounces == 0) record_layers(render.film, path, hit, surface, parameters);
  if (Kernel::has(feature::emitters) && material.is(MaterialRecord::unlit)) {
    path.radiance = madd(path.throughput, parameters.base_color, path.radiance);
    keeper.keep_radiance(path);
    return {};
  }
  keeper.keep_radiance(path);
  if (path.bounces == render.max_bounces) return {};
  if constexpr (two_bsdfs) {
    using Opaque = typename Kernel::template Without<feature::transmission>;
    if (opaque) return leave<Kernel, Opaque>(render, path, surface, parameters, keeper);
  }
  return leave<Kernel, Kernel>(render, path, surface, parameters, keeper);
}

}  // namespace warpath
