// Shadow catchers and transparent glass, which let a background show through the picture's alpha.
//
// A path is caught when the camera sees a catcher, directly or through transparent glass. Its radiance then goes to the
// film's `lit` channel. The `unshadowed` channel gets what the same two rays would have found with nothing in their
// way, so the two are equal, bit for bit, on an open floor. Their ratio is the shadow: see develop_alpha().
#pragma once

#include "megakernel/path/hit_light.h"
#include "megakernel/path/next_rays.h"
#include "megakernel/shade/material.h"

namespace warpath {

// Rougher glass is opaque, since alpha cannot blur a background.
inline constexpr float max_transparent_roughness = 0.25F;

template <typename Kernel>
WARPATH_FUNCTION bool composites(const RenderView& render) {
  return Kernel::has(feature::compositing) && (render.transparent_glass || render.film.catcher != no_layer);
}

template <typename Kernel>
WARPATH_FUNCTION void add_unshadowed(const RenderView& render, const Path& open) {
  const float light = luminance_of(clamp_sample<Kernel>(render, open.radiance));
  if (fabsf(light) < infinity) render.film.add(open.slot, render.film.catcher + CatcherChannel::unshadowed, light);
}

// Call it at each surface that a camera or bounce ray hits, before the surface's emission is added. Returns whether
// the path is caught here.
template <typename Kernel, typename Storage>
WARPATH_FUNCTION bool meet_catcher(const RenderView& render, Path& path, const bvh::Hit& hit, const Surface& surface,
                                   const Storage& storage) {
  const FilmView& film = render.film;
  if (film.catcher == no_layer) return false;
  const MaterialRecord& material = render.scene.materials[surface.material];
  storage.load_radiance(path);
  if (path.sight == Sight::from_catcher && material.is(MaterialRecord::emits)) {
    Path open = path;
    storage.load_mis(open);
    open.radiance = {};
    add_emission<Kernel>(render, open, hit, surface);
    add_unshadowed<Kernel>(render, open);
  }
  if (!material.is(MaterialRecord::catches_shadows) || !path.is_from_camera()) return false;

  // Alpha has no colour. So behind tinted glass, a path stands either for the grey part of its throughput, and is
  // caught, or for the rest, and sees the catcher as it is.
  float weight = mean(path.throughput);
  if (path.sight == Sight::through_glass) {
    using Math = typename Kernel::Math;
    const float grey = path.grey_throughput();
    weight = max_component(path.throughput);
    if (grey < weight && path.sampler.one(tint_dimension) * weight >= grey) {
      path.throughput = (path.throughput - splat(grey)) * Math::divide(weight, weight - grey);
      path.sight = Sight::ordinary;
      storage.store_radiance(path);
      return false;
    }
  }
  // Alpha is not scaled by refraction, as radiance is. No guide acts on glass, so the factor undoes only that.
  weight *= path.media.roulette_factor;
  // The light found so far is the glass's or the medium's own. If it is not finite, end_path() counts the fault.
  if (!(fabsf(mean(path.radiance) + weight) < infinity)) return false;
  film.add(path.slot, 0, clamp_sample<Kernel>(render, path.radiance));
  film.add(path.slot, film.alpha, -weight);
  film.add(path.slot, film.catcher + CatcherChannel::coverage, weight);
  path.radiance = {};
  path.throughput = splat(weight);
  path.sight = Sight::from_catcher;
  storage.store_radiance(path);
  return true;
}

// Whether the camera's path would stay transparent if it went through this surface.
template <typename Kernel, typename Storage>
WARPATH_FUNCTION bool is_transparent_glass(const RenderView& render, Path& path, const MaterialParameters& parameters,
                                           const Storage& storage) {
  if (!Kernel::has(feature::compositing) || !render.transparent_glass || parameters.lambertian) return false;
  if (!(parameters.transmission > 0) || parameters.roughness > max_transparent_roughness) return false;
  if (Kernel::has(feature::translucency) && parameters.translucency > 0) return false;
  storage.load_radiance(path);
  return path.is_from_camera();
}

// What a vertex means for compositing.
enum class VertexKind { ordinary, catcher, passed_glass };

// Call it once a vertex has made its requests and counted its bounce.
template <typename Kernel, typename Storage>
WARPATH_FUNCTION void update_sight(const RenderView& render, Path& path, const Requests& requests, VertexKind kind,
                                   const Storage& storage) {
  storage.load_radiance(path);
  if (kind == VertexKind::catcher) {
    Path open = path;
    open.volume.index = no_volume;  // a medium casts a shadow, on both rays alike
    add_direct_light(open, !requests.shadow);
    if (requests.bounce) {
      if constexpr (Kernel::has(feature::sized_lights)) add_sized_lights<Kernel>(render, open, infinity);
      add_sky<Kernel>(render, open);
    }
    add_unshadowed<Kernel>(render, open);
  } else if (path.is_caught()) {
    if (!path.has_left_receiver<Kernel>() || path.pdf == 0) path.sight = Sight::caught;  // a pane changes nothing
  } else if (kind == VertexKind::passed_glass) {
    path.sight = Sight::through_glass;
    path.pdf = 0;  // no light sample has gone that way
  } else {
    path.sight = Sight::ordinary;
  }
  storage.store_radiance(path);
}

}  // namespace warpath
