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

// For a bounce ray that ends at `limit`. A rectangle that lies on the surface there is met first.
template <typename Kernel>
WARPATH_FUNCTION void add_sized_lights(const SceneView& scene, Path& path, float limit) {
  using Math = typename Kernel::Math;
  const Lights& lights = scene.lights;
  const bool crossed = Kernel::has(feature::panes) && (path.marks & mark::crossed_pane) != 0;
  const Receiver receiver{crossed ? path.receiver_position : path.origin, path.receiver_normal};
  float total = 0;
#pragma unroll 1
  for (std::uint32_t index = 0; index < lights.sized_count; ++index) {
    const SizedLight light = bvh::load(lights.sized() + index);
    const float distance = distance_to<Math>(light, path.origin, path.direction);
    if (!(distance > 0 && distance * LightSample::near_limit <= limit)) continue;
    Vec3 radiance = light.radiance;
    if (Kernel::has(feature::absorption) && path.media.absorber != no_medium && !light.is_sun()) {
      radiance *= transmittance<Kernel>(scene, path.media.absorber, distance);
    }
    if (path.pdf > 0) {
      if (total == 0) total = choose_sized_light<Math>(lights, receiver, 0).total;
      const float pmf = sized_pmf<Math>(lights, importance_of<Math>(light, receiver), total);
      if (pmf > 0) {
        const float whole = distance + dot(path.origin - receiver.position, path.direction);
        const float pdf =
            light.is_sun() ? sun_pdf<Math>(light) : SphericalRectangle<Math>(light, receiver.position).pdf(whole);
        radiance *= power_heuristic<Math>(path.pdf, pmf * pdf);
      }
    }
    path.radiance = madd(path.throughput, radiance, path.radiance);
  }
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
