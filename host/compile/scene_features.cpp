#include "host/compile/scene_features.h"

#include <algorithm>

namespace warpath {
namespace {

Features if_true(bool condition, Features features) { return condition ? features : 0; }

Features features_of(const MaterialRecord& material) {
  using Record = MaterialRecord;
  const Features glass = material.is(Record::solid) ? feature::solid_glass : feature::thin_glass;
  const bool has_normal_map = material.normal_texture != no_texture || material.clearcoat_normal_texture != no_texture;
  return (material.is(Record::lambertian) ? feature::lambert : feature::glossy) |
         if_true(material.is(Record::emits), feature::emitters) | if_true(material.is(Record::unlit), feature::unlit) |
         if_true(material.transmission > 0, feature::transmission | glass) |
         if_true(material.translucency > 0, feature::transmission | feature::translucency | glass) |
         if_true(material.iridescence > 0 || material.dispersion > 0, feature::spectral) |
         if_true(material.is(Record::culled), feature::culling) | if_true(material.hull_bit != 0, feature::overlays) |
         if_true(material.is(Record::pane), feature::panes) |
         if_true(material.is(Record::nests), feature::nested_solids) |
         if_true(material.is(Record::absorbs), feature::absorption) |
         if_true(material.is(Record::coated), feature::coatings) |
         if_true(material.is(Record::alpha_mask), feature::alpha) |
         if_true(material.is(Record::alpha_blend), feature::alpha | feature::alpha_blend) |
         if_true(has_normal_map, feature::normal_maps) |
         if_true(material.metallic_roughness_texture != no_texture, feature::roughness_maps) |
         if_true(material.is(Record::emits) && material.emission_texture != no_texture, feature::emission_maps);
}

}  // namespace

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
         if_true(!scene.lights.punctual.empty(), feature::punctual_lights) |
         if_true(!scene.lights.directional.empty(), feature::directional_lights) |
         if_true(!scene.lights.sized.empty(), feature::sized_lights) |
         if_true(!scene.sky.texels.empty(), feature::sky_map);
}

}  // namespace warpath
