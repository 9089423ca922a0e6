#include "host/compile/compiled_scene.h"

#include <algorithm>
#include <stdexcept>

#include <warpath/error.h>

#include "host/compile/decals.h"
#include "host/compile/motion/placing.h"
#include "host/compile/overlaps.h"
#include "host/compile/scene_features.h"
#include "host/compile/shells.h"
#include "host/compile/skipped_subtrees.h"
#include "host/compile/stages.h"
#include "host/compile/volumes.h"
#include "host/scene/animation/lights_at.h"
#include "host/scene/animation/rigid_groups.h"
#include "host/scene/check_scene.h"
#include "host/scene/transform.h"

namespace warpath {

void CompiledLights::set_shares(const CompiledSky& sky, Lights& view) const {
  const bool has_map = !sky.texels.empty();
  const int kinds = int{has_tree} + int{has_map} + int{!directional.empty()} + int{!sized.empty()};
  const float share = 1.0F / static_cast<float>(max(kinds, 1));
  view.tree_share = has_tree ? share : 0;
  view.sky_share = has_map ? share : 0;
  view.directional_share = directional.empty() ? 0 : share;
}

CompiledScene compile_scene(const Scene& scene, const Lighting& lighting) { return compile_scene(scene, lighting, {}); }

CompiledScene compile_scene(const Scene& scene, const Lighting& lighting, const TexelsCopied& copied) {
  check_scene(scene);
  CompiledScene compiled;
  compiled.materials = compile_materials(scene, copied);
  compiled.geometry = compile_geometry(scene, compiled.materials.records);
  std::vector<Light> lights = scene.lights;
  if (scene.animation) {
    // Overlaps are measured in the world, as it is at time 0.
    const Pose start(*scene.animation, 0);
    lights = lights_at(start, lights);
    CompiledGeometry& geometry = compiled.geometry;
    const std::vector<std::size_t> groups = rigid_groups(scene);
    for (const auto& [source, index] : geometry.dynamic_instances) {
      geometry.instances[index].placement = placement_in(start, scene.instances[source], geometry, index);
      if (is_animated(scene, scene.instances[source])) geometry.rigid_groups[index] = groups[source];
    }
  }
  std::vector<Double3> points;
  for (const Light& light : lights) {
    if (light.kind != Light::Kind::directional) points.push_back(position_of(light) - scene.origin);
  }
  mark_overlaps(compiled.geometry, compiled.materials, points);
  compiled.lights = compile_lights(lights, lighting.light_scale, compiled);
  compiled.sky = compile_sky(lighting);
  compiled.volumes = compile_volumes(scene);
  compiled.material_ids = material_ids_of(scene);
  summarise(compiled);
  return compiled;
}

void summarise(CompiledScene& compiled) {
  compiled.warnings = compiled.sky.warnings;
  if (const std::size_t count = compiled.geometry.collapsed_triangles; count > 0) {
    compiled.warnings.push_back("triangles too small for a float at their distance from the origin dropped: " +
                                std::to_string(count));
  }
  for (const auto& check : {decal_warning, split_solid_warning}) {
    if (auto warning = check(compiled.geometry, compiled.materials.records))
      compiled.warnings.push_back(std::move(*warning));
  }
  compiled.features = features_of(compiled);
  compiled.rays_find_light = (compiled.features & (feature::emitters | feature::unlit | feature::sized_lights)) != 0 ||
                             max_component(compiled.sky.scale) > 0 ||
                             std::ranges::any_of(compiled.volumes.records, &VolumeRecord::emits);
}

bvh::Tree build_tree(const CompiledScene& scene, TreeLayout layout, TreeBuilder builder) {
  try {
    bvh::Tree tree = bvh::build_tree(scene.geometry.meshes, scene.geometry.instances,
                                     layout == TreeLayout::bvh2   ? bvh::Layout::bvh2
                                     : layout == TreeLayout::bvh4 ? bvh::Layout::bvh4
                                                                  : bvh::Layout::bvh8,
                                     builder == TreeBuilder::sbvh ? bvh::Builder::sbvh : bvh::Builder::sah);
    // Like spatial splits, this search saves more time than it takes only in a long render.
    if (builder == TreeBuilder::sbvh) find_skipped_subtrees(tree);
    return tree;
  } catch (const std::length_error& error) {
    throw Error(std::string(error.what()) + "; instance the meshes that repeat, or use `Tuning::builder` sah");
  }
}

}  // namespace warpath
