// One vertex of a path: step() takes the result of a ray, and says which rays to trace next. It never traces.
//
// This is path tracing with next-event estimation, multiple importance sampling and Russian roulette. Every scheduler
// and both backends call these same functions.
#pragma once

#include "megakernel/path/solid_hits.h"
#include "megakernel/path/volume_hits.h"

namespace warpath {

inline constexpr std::uint32_t max_panes_past_last_bounce = 4096;

// Sets `path.unshadowed`, and returns whether the shadow ray is worth tracing. A shadow catcher finds emitters by light
// samples alone, since its bounce ray cannot tell which emitter an obstacle hides.
template <typename Kernel, typename Lobes>
WARPATH_FUNCTION bool weigh_light_sample(const RenderView& render, Path& path, const Surface& surface,
                                         const Bsdf<Lobes>& bsdf, const LightSample& light, const Ray& shadow_ray,
                                         bool is_catcher) {
  const SceneView& scene = render.scene;
  const BsdfValue scattering = bsdf.evaluate(light.direction, light.pdf == 0);
  path.unshadowed = path.throughput * scattering.value * light.weight;
  const bool alone = Kernel::has(feature::compositing) && is_catcher && light.group >= light_group::first_subtree;
  if (light.pdf > 0 && !alone) path.unshadowed *= light_sample_weight<Kernel>(render, light.pdf, scattering.pdf);
  if (Kernel::has(feature::absorption) && !light.distant) {
    const bool through = bsdf.passes_through(light.direction);
    const std::uint32_t absorber = (through ? media_beyond<Kernel>(scene, path.media, surface) : path.media).absorber;
    if (absorber != no_medium) {
      path.unshadowed *= transmittance<Kernel>(scene, absorber, max(dot(shadow_ray.direction, light.direction), 0.0F));
    }
  }
  return max_component(path.unshadowed) > 0;
}

// Shadow rays pass panes and null surfaces too. So a ray that goes straight through one keeps the MIS state of the
// bounce before it.
template <typename Kernel>
WARPATH_FUNCTION void cross_pane(const SceneView& scene, Path& path, const Surface& surface) {
  path.volume.index = volume_beside<Kernel>(scene, path, surface, true);
  if (path.pdf > 0 && (path.marks & mark::crossed_pane) == 0) {
    path.receiver_position = path.origin;
    path.marks |= mark::crossed_pane;
  }
  path.origin = surface.origin_for(path.direction, true);
}

// Samples the BSDF and plays Russian roulette. Returns whether the path goes on. `cell` is a guided path's.
template <typename Kernel, typename Lobes, typename Storage>
WARPATH_FUNCTION bool scatter(const RenderView& render, Path& path, const Surface& surface, const Bsdf<Lobes>& bsdf,
                              std::uint32_t cell, const Storage& storage) {
  const SceneView& scene = render.scene;
  const MaterialRecord& material = scene.materials[surface.material];
  BounceGuide<typename Kernel::Math> guide;
  if (path.is_guided<Kernel>()) {
    const GuideCell& learned = render.guide.cells[cell];
    guide = {&learned.bounces, learned.bounce_share * bsdf.diffuse_share()};
    if constexpr (is_pilot<Storage>) storage.observe_bounce(bsdf.diffuse_share(), guide.share);
  }
  const float choice = bsdf.lambertian() && guide.share == 0 ? 0 : path.sampler.one(path.dimension(Dimension::lobe));
  const BsdfSample sample = bsdf.sample(choice, path.sampler.two(path.dimension(Dimension::direction)), guide);
  const bool through = bsdf.passes_through(sample.in);
  path.throughput *= sample.weight;
  if (Kernel::has(feature::guiding) && sample.guided_factor > 1) path.media.roulette_factor *= sample.guided_factor;
  if (through && sample.pdf == 0 && is_pane<Lobes>(scene, material)) {
    storage.load_mis(path);
    cross_pane<Lobes>(scene, path, surface);
  } else {
    path.origin = surface.origin_for(sample.in, through);
    path.direction = sample.in;
    path.pdf = sample.pdf;
    path.receiver_normal = bsdf.receiver_normal();
    if (path.is_guided<Kernel>()) path.receiver_normal = with_low_bytes(path.receiver_normal, 0);
    path.cell = cell;
    path.volume.index = volume_beside<Kernel>(scene, path, surface, through);
    path.marks &= ~mark::crossed_pane;
  }
  if (!surface.rises(sample.in, through)) path.skipped = bvh::no_reference;
  if (nests<Lobes>(scene, material)) {
    path.origin = origin_short_of(scene, surface, sample.in);
    path.skipped = bvh::no_reference;
  }
  if (through) {
    path.media = media_beyond<Kernel>(scene, path.media, surface);
    path.media.roulette_factor *= square(bsdf.eta());
  }
  return survives_bounce<Kernel>(render.roulette, path, sample.pdf);
}

// Samples a light and the BSDF. The light is sampled before the BSDF is prepared, so that the two never need registers
// at the same time.
template <typename Kernel, typename Lobes, typename Storage>
WARPATH_FUNCTION Requests sample_next_rays(const RenderView& render, Path& path, const Surface& surface,
                                           const MaterialParameters& parameters, VertexKind kind,
                                           const Storage& storage) {
  const SceneView& scene = scene_of<Kernel>(render, path);
  Requests requests;
  LightSample light;
  bool shadow_rises = false;
  const auto make_shadow_ray = [&](bool through) {
    requests.shadow_ray = light.shadow_ray(surface.origin_for(light.direction, through));
    shadow_rises = surface.rises(requests.shadow_ray.direction, through);
    storage.store_shadow_ray(requests.shadow_ray);
  };
  const bool guided = path.is_guided<Kernel>();
  std::uint32_t cell = 0;
  if (guided || is_pilot<Storage>) {
    const Vec3 normal = Bsdf<Lobes>::receiver_normal(parameters);
    const std::uint32_t facing = facing_of(dot(normal, normal) > 0 ? surface.normal : normal);
    if (guided && !render.guide.has_one_view) storage.load_radiance(path);
    const std::uint32_t view = render.guide.has_one_view ? 0 : view_index_of(render, path);
    if (guided) cell = find_cell(render.guide, view, surface.position, facing);
    if constexpr (is_pilot<Storage>) storage.observe_vertex(surface.position, normal, facing, cell);
  }
  if ((guided || has_lights_to_sample<Kernel>(scene.lights)) && !Bsdf<Lobes>::is_smooth_glass(parameters)) {
    Receiver receiver{madd(surface.normal, surface.clearance, surface.position),
                      Bsdf<Lobes>::receiver_normal(parameters)};
    if (guided) receiver.normal = with_low_bytes(receiver.normal, 0);
    light = sample_light<Kernel>(scene, surface.position, receiver, path.sampler, path.dimension(Dimension::light),
                                 guided ? render.guide.cells + cell : nullptr, render.guide.cut);
    if constexpr (is_pilot<Storage>) storage.observe_light(light);
    if (!Lobes::has(feature::transmission)) make_shadow_ray(false);
  }

  const Bsdf<Lobes> bsdf(scene.tables, parameters, surface.normal, -path.direction, render.single_scatter);
  // What lies behind transparent glass is left to the bounce ray.
  const bool is_clear = is_transparent_glass<Lobes>(render, path, parameters, storage);
  if (is_clear && light.pdf > 0 && bsdf.passes_through(light.direction)) light.weight = {};
  if (max_component(light.weight) > 0 && !bsdf.is_delta()) {
    // With transmission, the BSDF decides on which side of the surface the shadow ray starts.
    if (Lobes::has(feature::transmission)) make_shadow_ray(bsdf.passes_through(light.direction));
    requests.shadow = weigh_light_sample<Kernel>(render, path, surface, bsdf, light, requests.shadow_ray,
                                                 kind == VertexKind::catcher);
    if (requests.shadow) storage.store_unshadowed(path);
  }
  path.skipped = requests.shadow && !shadow_rises ? bvh::no_reference : surface.behind;
  const std::uint32_t shadow_volume = volume_beside<Kernel>(scene, path, surface, bsdf.passes_through(light.direction));
  requests.bounce = scatter<Kernel>(render, path, surface, bsdf, cell, storage);
  path.count_bounce();
  if (path.bounces == render.max_bounces && !scene.rays_find_light) requests.bounce = false;
  if (is_clear && bsdf.passes_through(path.direction)) kind = VertexKind::passed_glass;
  if (composites<Kernel>(render)) update_sight<Kernel>(render, path, requests, kind, storage);
  if constexpr (Kernel::has(feature::volumes)) {
    if (scene.has_volumes<Kernel>())
      return attenuate_shadow_ray<Kernel>(scene.volumes, path, requests, shadow_volume, storage);
  }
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
  cross_pane<Lobes>(scene, path, surface);
  path.skipped = bvh::no_reference;
  path.count_bounce();
  return {.bounce = max_component(path.throughput) > 0};
}

// The boundary blocks shadow rays, so any light beyond it is the bounce ray's alone.
template <typename Kernel, typename Storage>
WARPATH_FUNCTION Requests cross_false_boundary(const RenderView& render, Path& path, const Surface& surface,
                                               const MaterialParameters& parameters, bool is_clear,
                                               const Storage& storage) {
  const SceneView& scene = render.scene;
  if (composites<Kernel>(render)) {
    storage.load_radiance(path);
    path.sight = is_clear ? Sight::through_glass : path.is_caught() ? Sight::caught : Sight::ordinary;
    storage.store_radiance(path);
  }
  path.throughput *= boundary_tint<typename Kernel::Math>(parameters.base_color);
  path.media = media_beyond<Kernel>(scene, path.media, surface);
  path.volume.index = volume_beside<Kernel>(scene, path, surface, true);
  path.origin = origin_short_of(scene, surface, path.direction);
  path.pdf = 0;
  path.skipped = bvh::no_reference;
  path.count_bounce();
  return {.bounce = max_component(path.throughput) > 0};
}

// `hit` is the closest hit along Path::ray(). `Lobes` is `Kernel`, or LeanLobes<Kernel> if the hit's material is known
// not to be complex. Both give the same bits.
template <typename Kernel, typename Lobes = Kernel, typename Storage = InRegisters>
WARPATH_FUNCTION Requests step(const RenderView& render, Path& path, const bvh::Hit& hit, const Storage& storage = {}) {
  if (has_variants<Kernel>(render)) {
    Path own = path;  // a copy, so that its radiance takes no registers
    storage.load_radiance(own);
    path.slot = own.slot;
  }
  const SceneView& scene = scene_of<Kernel>(render, path);
  if constexpr (Kernel::has(feature::sized_lights)) {
    if (may_meet_sized_lights<Kernel>(scene, path)) {
      Path lit = path;  // a copy, so that its MIS state takes no registers afterwards
      storage.load_radiance(lit);
      storage.load_mis(lit);
      add_sized_lights<Kernel>(render, lit, hit.found() ? hit.distance : infinity);
      storage.store_radiance(lit);
      path.radiance = lit.radiance;
    }
  }
  Clipped clipped = Clipped::no;
  if (Kernel::has(feature::clipping) && render.clips && path.bounces == 0 && hit.found()) {
    storage.load_radiance(path);
    clipped = clip<Kernel>(render, path, hit.distance);
    if (clipped == Clipped::near) return {.bounce = true};
  }
  if constexpr (Kernel::has(feature::volumes)) {
    Requests requests;
    if (scene.has_volumes<Kernel>() && cross_volume<Kernel, Lobes>(render, path, hit, storage, requests))
      return requests;
  }
  if (!hit.found() || clipped == Clipped::far) {
    storage.load_radiance(path);
    storage.load_mis(path);
    add_sky<Kernel>(render, path);
    // What a medium has taken from the camera's ray counts as covered.
    if (scene.has_volumes<Kernel>() && path.bounces == 0 && render.film.alpha != no_layer)
      render.film.add(path.slot, render.film.alpha, 1 - mean(path.throughput));
    storage.store_radiance(path);
    return {};
  }
  const Surface surface =
      surface_at<Kernel>(scene, hit, path.origin, path.direction, time_of<Kernel>(scene, path.sampler));
  const MaterialRecord& material = scene.materials[surface.material];
  if (Lobes::has(feature::transmission)) correct_media<Kernel>(scene, path.media, surface);
  if (Kernel::has(feature::absorption) && path.media.absorber != no_medium) {
    path.throughput *= transmittance<Kernel>(scene, path.media.absorber, hit.distance);
  }
  if ((Kernel::has(feature::shadow_segments) && material.is(MaterialRecord::null_surface)) ||
      (Kernel::has(feature::volumes) && clipped == Clipped::surface)) {
    storage.load_mis(path);
    cross_pane<Kernel>(scene, path, surface);
    if (path.bounces == 0) path.marks |= mark::restarted;
    path.skipped = bvh::no_reference;
    return {.bounce = path.bounces == 0 || max_component(path.throughput) > 0};
  }
  if (Kernel::has(feature::culling) && path.bounces == 0 && !surface.front && material.is(MaterialRecord::culled)) {
    path.volume.index = volume_beside<Kernel>(scene, path, surface, true);
    pass_back_face<Kernel>(path, surface, material);
    return {.bounce = true};
  }
  const bool caught = composites<Kernel>(render) && meet_catcher<Kernel>(render, path, hit, surface, storage);
  if (Kernel::has(feature::emitters) && material.is(MaterialRecord::emits)) {
    storage.load_radiance(path);
    storage.load_mis(path);
    add_emission<Kernel>(render, path, hit, surface);
    storage.store_radiance(path);
  }

  MaterialParameters parameters = parameters_at<Lobes>(scene, material, surface);
  if (Kernel::has(feature::layers) && path.bounces == 0 && render.film.channels > 3) {
    storage.load_radiance(path);
    record_layers<Kernel>(render, path, hit.distance, surface.position, parameters.base_color, parameters.normal);
  }
  path.marks &= ~mark::restarted;
  if (Kernel::has(feature::unlit) && material.is(MaterialRecord::unlit)) {
    storage.load_radiance(path);
    path.radiance = madd(path.throughput, parameters.base_color, path.radiance);
    storage.store_radiance(path);
    return {};
  }
  if (path.bounces >= render.max_bounces) return after_last_bounce<Lobes>(render, path, surface, parameters, storage);
  if (Lobes::has(feature::nested_solids | feature::spectral) && parameters.solid) {
    const bool is_clear = is_transparent_glass<Lobes>(render, path, parameters, storage);
    if (!meet_solid<Kernel>(scene, path, surface, parameters, is_clear))
      return cross_false_boundary<Kernel>(render, path, surface, parameters, is_clear, storage);
  }
  return sample_next_rays<Kernel, Lobes>(render, path, surface, parameters,
                                         caught ? VertexKind::catcher : VertexKind::ordinary, storage);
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
