// Adding the light that a camera or bounce ray hits, weighted by MIS against having sampled that light.
#pragma once

#include "megakernel/path/path.h"
#include "megakernel/shade/lights.h"

namespace warpath {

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
  // Light samples know only the flat normal, and the two must agree wherever they share the light.
  const Vec3 coat_normal = path.pdf > 0 ? surface.normal : surface.smooth_normal;
  radiance = under_coat<Kernel>(scene, material, surface.attributes, -dot(coat_normal, path.direction), radiance);
  if (path.pdf > 0) {
    const bool crossed = Kernel::has(feature::panes) && (path.marks & mark::crossed_pane) != 0;
    const Vec3 receiver = crossed ? path.receiver_position : path.origin;
    const Vec3 offset = surface.position - receiver;
    const float distance_squared = crossed ? dot(offset, offset) : square(hit.distance);
    const float pmf = emitter_pmf<Kernel>(scene, {receiver, path.receiver_normal}, hit.instance, surface.id);
    const float projected_area = max(surface.area * -dot(surface.normal, path.direction), 1e-35F);
    const float pdf = Math::divide(pmf * scene.lights.tree_share * distance_squared, projected_area);
    radiance *= power_heuristic<Math>(path.pdf, pdf);
  }
  path.radiance = madd(path.throughput, radiance, path.radiance);
}

}  // namespace warpath
