// One vertex of a path: step() takes the result of a ray, and says which rays to trace next. It never traces.
//
// This is path tracing with next-event estimation, multiple importance sampling and Russian roulette. Every scheduler
// and both backends call these same functions.
#pragma once

#include "megakernel/path/camera_hits.h"
#include "megakernel/path/hit_light.h"
#include "megakernel/path/solid_hits.h"
#include "megakernel/shade/bsdf.h"

namespace warpath {

// The shadow ray is traced first, and its result goes to add_direct_light(). With neither ray, the path has ended.
struct Requests {
  bool shadow = false;
  bool bounce = false;  // Path::ray()
  Ray shadow_ray{};
};

// Where the parts of a path that step() seldom needs are kept. step() loads each just before it is read, and stores
// each as soon as it is final, so a scheduler that keeps them in memory frees their registers for the BSDF. This one
// is for a path that is wholly in registers.
struct InRegisters {
  WARPATH_FUNCTION void load_radiance(Path& /*path*/) const {}
  WARPATH_FUNCTION void load_mis(Path& /*path*/) const {}
  WARPATH_FUNCTION void store_radiance(const Path& /*path*/) const {}
  WARPATH_FUNCTION void store_unshadowed(const Path& /*path*/) const {}
  WARPATH_FUNCTION void store_shadow_ray(const Ray& /*ray*/) const {}
};

inline constexpr std::uint32_t first_roulette_bounce = 3;
inline constexpr float max_survival = 0.95F;
inline constexpr std::uint32_t max_panes_past_last_bounce = 4096;

WARPATH_FUNCTION void add_direct_light(Path& path, bool blocked) {
  if (!blocked) path.radiance += path.unshadowed;
}

// Sets `path.unshadowed`, and returns whether the shadow ray is worth tracing.
template <typename Kernel, typename Lobes>
WARPATH_FUNCTION bool weigh_light_sample(const SceneView& scene, Path& path, const Surface& surface,
                                         const Bsdf<Lobes>& bsdf, const LightSample& light, const Ray& shadow_ray) {
  const BsdfValue scattering = bsdf.evaluate(light.direction, light.pdf == 0);
  path.unshadowed = path.throughput * scattering.value * light.weight;
  if (light.pdf > 0) path.unshadowed *= power_heuristic<typename Kernel::Math>(light.pdf, scattering.pdf);
  if (Kernel::has(feature::absorption) && !light.distant) {
    const bool through = bsdf.passes_through(light.direction);
    const std::uint32_t absorber = (through ? media_beyond<Kernel>(scene, path.media, surface) : path.media).absorber;
    if (absorber != no_medium) {
      path.unshadowed *= transmittance<Kernel>(scene, absorber, max(dot(shadow_ray.direction, light.direction), 0.0F));
    }
  }
  return max_component(path.unshadowed) > 0;
}

// Shadow rays pass panes too. So a ray that goes straight through one keeps the MIS state of the bounce before it.
WARPATH_FUNCTION void cross_pane(Path& path, const Surface& surface) {
  if (path.pdf > 0 && (path.marks & mark::crossed_pane) == 0) {
    path.receiver_position = path.origin;
    path.marks |= mark::crossed_pane;
  }
  path.origin = surface.origin_for(path.direction, true);
}

// Samples the BSDF and plays Russian roulette. Returns whether the path goes on.
template <typename Kernel, typename Lobes, typename Storage>
WARPATH_FUNCTION bool scatter(const RenderView& render, Path& path, const Surface& surface, const Bsdf<Lobes>& bsdf,
                              const Storage& storage) {
  const SceneView& scene = render.scene;
  const MaterialRecord& material = scene.materials[surface.material];
  const float choice = bsdf.lambertian() ? 0 : path.sampler.one(path.dimension(Dimension::lobe));
  const BsdfSample sample = bsdf.sample(choice, path.sampler.two(path.dimension(Dimension::direction)));
  const bool through = bsdf.passes_through(sample.in);
  path.throughput *= sample.weight;
  if (through && sample.pdf == 0 && is_pane<Lobes>(scene, material)) {
    storage.load_mis(path);
    cross_pane(path, surface);
  } else {
    path.origin = surface.origin_for(sample.in, through);
    path.direction = sample.in;
    path.pdf = sample.pdf;
    path.receiver_normal = bsdf.receiver_normal();
    path.marks &= ~mark::crossed_pane;
  }
  if (!surface.rises(sample.in, through)) path.skipped = bvh::no_reference;
  if (nests<Lobes>(scene, material)) {
    path.origin = origin_short_of(scene, surface, sample.in);
    path.skipped = bvh::no_reference;
  }
  if (through) {
    path.media = media_beyond<Kernel>(scene, path.media, surface);
    path.media.eta_squared *= square(bsdf.eta());
  }

  float survival = max_component(path.throughput);
  if (path.bounces + 1 < first_roulette_bounce) return survival > 0;
  if (Kernel::has(feature::solid_glass)) survival *= path.media.eta_squared;
  survival = min(survival, max_survival);
  if (!(unit_float(path.sampler.white(path.dimension(Dimension::roulette))) < survival)) return false;
  path.throughput *= Kernel::Math::reciprocal(survival);
  return true;
}

// Samples a light and the BSDF. The light is sampled before the BSDF is prepared, so that the two never need registers
// at the same time.
template <typename Kernel, typename Lobes, typename Storage>
WARPATH_FUNCTION Requests sample_next_rays(const RenderView& render, Path& path, const Surface& surface,
                                           const MaterialParameters& parameters, const Storage& storage) {
  const SceneView& scene = render.scene;
  Requests requests;
  LightSample light;
  bool shadow_rises = false;
  const auto make_shadow_ray = [&](bool through) {
    requests.shadow_ray = light.shadow_ray(surface.origin_for(light.direction, through));
    shadow_rises = surface.rises(requests.shadow_ray.direction, through);
    storage.store_shadow_ray(requests.shadow_ray);
  };
  if (has_lights_to_sample<Kernel>(scene.lights) && !Bsdf<Lobes>::is_smooth_glass(parameters)) {
    const Receiver receiver{madd(surface.normal, surface.clearance, surface.position),
                            Bsdf<Lobes>::receiver_normal(parameters)};
    light = sample_light<Kernel>(scene, surface.position, receiver, path.sampler, path.dimension(Dimension::light));
    if (!Lobes::has(feature::transmission)) make_shadow_ray(false);
  }

  const Bsdf<Lobes> bsdf(scene.tables, parameters, surface.normal, -path.direction, render.single_scatter);
  if (max_component(light.weight) > 0 && !bsdf.is_delta()) {
    // With transmission, the BSDF decides on which side of the surface the shadow ray starts.
    if (Lobes::has(feature::transmission)) make_shadow_ray(bsdf.passes_through(light.direction));
    requests.shadow = weigh_light_sample<Kernel>(scene, path, surface, bsdf, light, requests.shadow_ray);
    if (requests.shadow) storage.store_unshadowed(path);
  }
  path.skipped = requests.shadow && !shadow_rises ? bvh::no_reference : surface.behind;
  requests.bounce = scatter<Kernel>(render, path, surface, bsdf, storage);
  ++path.bounces;
  if (path.bounces == render.max_bounces && !scene.rays_find_light) requests.bounce = false;
  return requests;
}

// The last bounce's shadow ray has passed any panes, so its bounce ray must pass them too, to find the rest of that
// light.
template <typename Lobes, typename Storage>
WARPATH_FUNCTION Requests after_last_bounce(const RenderView& render, Path& path, const Surface& surface,
                                            const MaterialParameters& parameters, const Storage& storage) {
  const SceneView& scene = render.scene;
  if (!is_pane<Lobes>(scene, scene.materials[surface.material])) return {};
  storage.load_mis(path);
  if (path.pdf == 0 || path.bounces - render.max_bounces == max_panes_past_last_bounce) return {};
  path.throughput *=
      Bsdf<Lobes>(scene.tables, parameters, surface.normal, -path.direction, true).straight_transmittance();
  cross_pane(path, surface);
  path.skipped = bvh::no_reference;
  ++path.bounces;
  return {.bounce = max_component(path.throughput) > 0};
}

// The boundary blocks shadow rays, so any light beyond it is the bounce ray's alone.
template <typename Kernel>
WARPATH_FUNCTION Requests cross_false_boundary(const SceneView& scene, Path& path, const Surface& surface,
                                               const MaterialParameters& parameters) {
  path.throughput *= boundary_tint<typename Kernel::Math>(parameters.base_color);
  path.media = media_beyond<Kernel>(scene, path.media, surface);
  path.origin = origin_short_of(scene, surface, path.direction);
  path.pdf = 0;
  path.skipped = bvh::no_reference;
  ++path.bounces;
  return {.bounce = max_component(path.throughput) > 0};
}

// `hit` is the closest hit along Path::ray(). `Lobes` is `Kernel`, or LeanLobes<Kernel> if the hit's material is known
// not to be complex. Both give the same bits.
template <typename Kernel, typename Lobes = Kernel, typename Storage = InRegisters>
WARPATH_FUNCTION Requests step(const RenderView& render, Path& path, const bvh::Hit& hit, const Storage& storage = {}) {
  const SceneView& scene = render.scene;
  if constexpr (Kernel::has(feature::sized_lights)) {
    if (scene.lights.sized_count > 0 && path.bounces > 0) {
      Path lit = path;  // a copy, so that its MIS state takes no registers afterwards
      storage.load_radiance(lit);
      storage.load_mis(lit);
      add_sized_lights<Kernel>(scene, lit, hit.found() ? hit.distance : infinity);
      storage.store_radiance(lit);
      path.radiance = lit.radiance;
    }
  }
  Clipped clipped = Clipped::no;
  if (Kernel::has(feature::clipping) && render.clips && path.bounces == 0 && hit.found()) {
    storage.load_radiance(path);
    clipped = clip<typename Kernel::Math>(render, path, hit.distance);
    if (clipped == Clipped::near) return {.bounce = true};
  }
  if (!hit.found() || clipped == Clipped::far) {
    storage.load_radiance(path);
    storage.load_mis(path);
    add_sky<Kernel>(render, path);
    storage.store_radiance(path);
    return {};
  }
  const Surface surface = surface_at<Kernel>(scene, hit, path.origin, path.direction);
  const MaterialRecord& material = scene.materials[surface.material];
  if (Lobes::has(feature::transmission)) correct_media<Kernel>(scene, path.media, surface);
  if (Kernel::has(feature::absorption) && path.media.absorber != no_medium) {
    path.throughput *= transmittance<Kernel>(scene, path.media.absorber, hit.distance);
  }
  if (Kernel::has(feature::culling) && path.bounces == 0 && !surface.front && material.is(MaterialRecord::culled)) {
    pass_back_face<Kernel>(path, surface, material);
    return {.bounce = true};
  }
  if (Kernel::has(feature::emitters) && material.is(MaterialRecord::emits)) {
    storage.load_radiance(path);
    storage.load_mis(path);
    add_emission<Kernel>(scene, path, hit, surface);
    storage.store_radiance(path);
  }

  MaterialParameters parameters = parameters_at<Lobes>(scene, material, surface);
  if (Kernel::has(feature::layers) && path.bounces == 0 && render.film.channels > 3) {
    storage.load_radiance(path);
    record_layers<typename Kernel::Math>(render, path, hit, surface, parameters);
  }
  path.marks &= ~mark::restarted;
  if (Kernel::has(feature::unlit) && material.is(MaterialRecord::unlit)) {
    storage.load_radiance(path);
    path.radiance = madd(path.throughput, parameters.base_color, path.radiance);
    storage.store_radiance(path);
    return {};
  }
  if (path.bounces >= render.max_bounces) return after_last_bounce<Lobes>(render, path, surface, parameters, storage);
  if (Lobes::has(feature::nested_solids | feature::spectral) && parameters.solid &&
      !meet_solid<Kernel>(scene, path, surface, parameters)) {
    return cross_false_boundary<Kernel>(scene, path, surface, parameters);
  }
  return sample_next_rays<Kernel, Lobes>(render, path, surface, parameters, storage);
}

// Complex materials, those with glass or coatings, make step() much longer and need many more registers. A scheduler
// that groups hits by material therefore has a second, lean copy of step() for all other materials.
template <typename Kernel>
inline constexpr bool has_lean_step = Kernel::has(feature::transmission | feature::coatings);

template <typename Kernel>
using LeanLobes = typename Kernel::template Without<feature::transmission | feature::coatings | feature::panes |
                                                    feature::nested_solids | feature::spectral | feature::translucency>;

// The scene compiler marks the triangles of complex materials in the tree.
WARPATH_FUNCTION bool hits_complex_material(const SceneView& scene, const bvh::Hit& hit) {
  return hit.found() && (scene.tree.leaf<bvh::TriangleRecord>(hit.triangle).tag() & bvh::tag_marked) != 0;
}

}  // namespace warpath
