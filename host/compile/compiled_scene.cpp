#include "host/compile/compiled_scene.h"

#include <stdexcept>

#include <warpath/error.h>

#include "host/compile/stages.h"
#include "host/scene/check_scene.h"

namespace warpath {
namespace {

Features features_of(const MaterialRecord& material) {
  using Record = MaterialRecord;
  Features features = 0;
  if (material.is(Record::emits | Record::unlit)) features |= feature::emitters;
  if (!material.is(Record::lambertian)) features |= feature::glossy;
  if (material.transmission > 0) features |= feature::transmission;
  if (material.is(Record::alpha_mask | Record::alpha_blend)) features |= feature::alpha;
  if (material.is(Record::coated)) features |= feature::coatings;
  if (material.is(Record::absorbs)) features |= feature::absorption;
  return features;
}

Features features_of(const CompiledScene& scene) {
  Features features = 0;
  for (const TriangleRun& run : scene.geometry.runs) {
    if (run.first_id < run.end_id) features |= features_of(scene.materials.records[run.material]);
  }
  if (!scene.materials.textures.empty()) features |= feature::textures;
  if (!scene.geometry.extras.empty()) features |= feature::extras;
  if (!scene.geometry.instances.empty()) features |= feature::instances;
  if (!scene.sky.texels.empty()) features |= feature::sky_map;
  return features;
}

}  // namespace

CompiledScene compile_scene(const Scene& scene, const Lighting& lighting) {
  check_scene(scene);
  CompiledScene compiled;
  compiled.materials = compile_materials(scene);
  compiled.geometry = compile_geometry(scene, compiled.materials.records);
  compiled.lights = compile_lights(scene.lights, lighting.light_scale, compiled);
  compiled.sky = compile_sky(lighting);
  summarise(compiled);
  return compiled;
}

void summarise(CompiledScene& compiled) {
  compiled.warnings = compiled.sky.warnings;
  compiled.features = features_of(compiled);
  compiled.rays_find_light = (compiled.features & feature::emitters) != 0 || max_component(compiled.sky.scale) > 0;
  if (!compiled.rays_find_light && !compiled.lights.has_tree && compiled.lights.directional.empty()) {
    compiled.warnings.emplace_back(
        "nothing lights the scene, so the image is black; add a sky with `Lighting::sky_map/sky_radiance`");
  }
}

bvh::Tree build_tree(const CompiledScene& scene, TreeLayout layout, TreeBuilder builder) {
  try {
    return bvh::build_tree(scene.geometry.meshes, scene.geometry.instances,
                           layout == TreeLayout::bvh2   ? bvh::Layout::bvh2
                           : layout == TreeLayout::bvh4 ? bvh::Layout::bvh4
                                                        : bvh::Layout::bvh8,
                           builder == TreeBuilder::sbvh ? bvh::Builder::sbvh : bvh::Builder::sah);
  } catch (const std::length_error& error) {
    throw Error(std::string(error.what()) + "; instance the meshes that repeat, or use `Tuning::builder` sah");
  }
}

}  // namespace warpath
