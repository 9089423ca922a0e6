// A path at the boundary of a solid: which media lie on its two sides, and the ratio of their refractive indices.
#pragma once

#include "megakernel/path/path.h"
#include "megakernel/shade/dispersion.h"
#include "megakernel/shade/material.h"

namespace warpath {

// The side that a ray hits proves whether it was inside the solid, whatever the path had assumed.
template <typename Kernel>
WARPATH_FUNCTION void correct_media(const SceneView& scene, Media& media, const Surface& surface) {
  const MaterialRecord& material = scene.materials[surface.material];
  if (nests<Kernel>(scene, material)) {
    media.set_inside(scene.materials, surface.material, !surface.front);
  } else if (Kernel::has(feature::absorption) && !surface.front && material.is(MaterialRecord::absorbs)) {
    media.absorber = surface.material;
  }
}

// The media of a ray after it has passed through `surface`.
template <typename Kernel>
WARPATH_FUNCTION Media media_beyond(const SceneView& scene, Media media, const Surface& surface) {
  const MaterialRecord& material = scene.materials[surface.material];
  if (nests<Kernel>(scene, material)) {
    media.set_inside(scene.materials, surface.material, surface.front);
  } else if (Kernel::has(feature::absorption) && material.is(MaterialRecord::solid)) {
    const std::uint32_t outside =
        Kernel::has(feature::nested_solids) ? media.solids.absorber(scene.materials) : no_medium;
    media.absorber = surface.front && material.is(MaterialRecord::absorbs) ? surface.material : outside;
  }
  return media;
}

// A ray leaves a nested solid's boundary from the side that it is heading away from; see order_coincident().
WARPATH_FUNCTION Vec3 origin_short_of(const SceneView& scene, const Surface& surface, Vec3 direction) {
  const float gap = coincidence_gap(scene.overlaps.solid_size, surface.position);
  return madd(surface.normal, -copysignf(gap, dot(direction, surface.normal)), surface.position);
}

// The first solid that disperses gives the path a wavelength, and the colour of that wavelength. Transparent glass
// (`is_clear`) leaves the colour to a later boundary, since alpha needs the glass's own tint.
template <typename Kernel>
WARPATH_FUNCTION float refractive_index(const MaterialRecord& material, Path& path, bool is_clear) {
  if (!Kernel::has(feature::spectral) || material.dispersion == 0) return material.ior;
  const Wavelength wavelength{path.sampler.one(wavelength_dimension)};
  if (!is_clear && (path.marks & mark::has_wavelength) == 0) {
    path.throughput *= wavelength.color();
    path.marks |= mark::has_wavelength;
  }
  return wavelength.index_in<typename Kernel::Math>(material.ior, material.dispersion);
}

// Between two solids, reflection follows Fresnel's equations for the ratio of their indices.
template <typename Math>
WARPATH_FUNCTION void set_outer_index(const Overlaps& overlaps, float outer, MaterialParameters& parameters) {
  parameters.ior = clamp(Math::divide(parameters.ior, outer), 1 / max_ior, max_ior);
  const bool matched = fabsf(parameters.ior - 1) < min_ior_contrast;
  if (matched) {
    parameters.ior = 1;
    parameters.roughness = parameters.anisotropy = 0;
  }
  parameters.specular = matched ? 0 : 1;
  parameters.reflectance = splat(square(Math::divide(parameters.ior - 1, parameters.ior + 1)));
  if (parameters.anisotropy > 0) return;
  const int step = static_cast<int>(rintf(table::ior_step<Math>(parameters.ior)));
  parameters.glass_table = overlaps.relative_table + clamp(step, -overlaps.relative_steps, overlaps.relative_steps);
}

// Completes the parameters of a solid's boundary. Returns false if the boundary is a false one.
template <typename Kernel>
WARPATH_FUNCTION bool meet_solid(const SceneView& scene, Path& path, const Surface& surface,
                                 MaterialParameters& parameters, bool is_clear) {
  const MaterialRecord& material = scene.materials[surface.material];
  parameters.ior = refractive_index<Kernel>(material, path, is_clear);
  if (!nests<Kernel>(scene, material)) return true;
  const std::uint32_t outer = path.media.solids.without(surface.material).filling(scene.materials);
  if (outer == no_medium) return true;
  if (scene.materials[outer].priority > material.priority) return false;
  set_outer_index<typename Kernel::Math>(scene.overlaps,
                                         refractive_index<Kernel>(scene.materials[outer], path, is_clear), parameters);
  return true;
}

}  // namespace warpath
