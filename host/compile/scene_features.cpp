#include "host/compile/scene_features.h"

#include <algorithm>

namespace warpath {
namespace {

Features if_true(bool condition, Features features) { return condition ? features : 0; }

Features features_of(const MaterialRecord& material) {
  const Features glass = material.is(MaterialRecord::solid) ? feature::solid_glass : feature::thin_glass;
  const bool has_normal_map = material.normal_texture != no_texture || material.clearcoat_normal_texture != no_texture;
  return (material.is(MaterialRecord::lambertian) ? feature::lambert : feature::glossy) |
         if_true(material.is(MaterialRecord::emits), feature::emitters) |
         if_true(material.is(MaterialRecord::unlit), feature::unlit) |
         if_true(material.transmission > 0, feature::transmission | glass) |
         if_true(material.translucency > 0, feature::transmission | feature::translucency | glass) |
         if_true(material.iridescence > 0 || material.dispersion > 0, feature::spectral) |
         if_true(material.is(MaterialRecord::culled), feature::culling) |
         if_true(material.hull_bit != 0, feature::overlays) |
         if_true(material.is(MaterialRecord::pane), feature::panes) |
         if_true(material.is(MaterialRecord::nests), feature::nested_solids) |
         if_true(material.is(MaterialRecord::absorbs), feature::absorption) |
         if_true(material.is(MaterialRecord::coated), feature::coatings) |
         if_true(material.is(MaterialRecord::alpha_mask), feature::alpha) |
         if_true(material.is(MaterialRecord::alpha_blend), feature::alpha | feature::alpha_blend) |
         if_true(material.is(MaterialRecord::null_surface), feature::volumes | feature::shadow_segments) |
         if_true(material.is(MaterialRecord::pane) && material.is(MaterialRecord::bounds_volumes),
                 feature::shadow_segments) |
         if_true(material.is(MaterialRecord::tints_edge), feature::edge_tint) |
         if_true(has_normal_map, feature::normal_maps) |
         if_true(material.metallic_roughness_texture != no_texture, feature::roughness_maps) |
         if_true(material.is(MaterialRecord::emits) && material.emission_texture != no_texture, feature::emission_maps);
}

}  // namespace

Features features_of(const CompiledLights& lights, const CompiledSky& sky) {
  return if_true(!lights.punctual.empty(), feature::punctual_lights) |
         if_true(!lights.directional.empty(), feature::directional_lights) |
         if_true(!lights.sized.empty(), feature::sized_lights) |
         if_true(std::ranges::any_of(lights.sized, &SizedLight::is_sphere), feature::sphere_lights) |
         if_true(!sky.texels.empty(), feature::sky_map);
}

Features features_of(const CompiledScene& scene) {
  const CompiledGeometry& geometry = scene.geometry;
  const std::vector<TextureRecord>& textures = scene.materials.textures;
  Features features = 0;
  for (const TriangleRun& run : geometry.runs) {
    if (run.first_id < run.end_id) features |= features_of(scene.materials.records[run.material]);
  }
  return features | if_true(!textures.empty(), feature::textures) |
         if_true(!std::ranges::all_of(textures, &TextureRecord::is_untransformed), feature::texture_transforms) |
         if_true(geometry.has_normals, feature::vertex_normals) | if_true(!geometry.extras.empty(), feature::extras) |
         if_true(geometry.has_doubled_faces, feature::doubled_faces) |
         if_true(scene.materials.overlaps.wall_size > 0, feature::overlays) |
         if_true(!geometry.instances.empty(), feature::instances) |
         if_true(!scene.volumes.records.empty(), feature::volumes) |
         if_true(scene.volumes.has_grids, feature::voxel_grids | feature::shadow_segments) |
         features_of(scene.lights, scene.sky);
}

}  // namespace warpath
