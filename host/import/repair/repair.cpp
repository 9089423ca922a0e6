#include "host/import/repair/repair.h"

#include <warpath/error.h>

#include "host/import/common/local_origin.h"
#include "host/import/diagnose.h"
#include "host/scene/animation/deform.h"
#include "host/scene/material_fields.h"

namespace warpath::import {
namespace {

// Removes the items that no index in `references` refers to, keeps the order of the rest, and updates the indices.
template <typename Item>
void keep_referenced(std::vector<Item>& items, const std::vector<std::uint32_t*>& references) {
  std::vector<std::uint32_t> remap(items.size());
  for (const std::uint32_t* reference : references) remap[*reference] = 1;
  std::vector<Item> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (remap[i] == 0) continue;
    remap[i] = kept.size();
    kept.push_back(std::move(items[i]));
  }
  for (std::uint32_t* reference : references) *reference = remap[*reference];
  items = std::move(kept);
}

Double3 choose_first_origin(const Scene& scene) {
  if (!scene.animation) return choose_scene_origin(scene);
  Scene first{.meshes = scene.meshes, .instances = scene.instances};
  pose_geometry(first, Pose(*scene.animation, 0));
  return choose_scene_origin(first);
}

}  // namespace

void drop_unused(Scene& scene) {
  for (Mesh& mesh : scene.meshes)
    std::erase_if(mesh.primitives, [](const Primitive& part) { return part.triangles.empty(); });
  std::erase_if(scene.instances,
                [&](const Instance& instance) { return scene.meshes[instance.mesh].primitives.empty(); });

  std::vector<std::uint32_t*> references;
  references.reserve(scene.instances.size());
  for (Instance& instance : scene.instances) references.push_back(&instance.mesh);
  keep_referenced(scene.meshes, references);

  references.clear();
  for (Mesh& mesh : scene.meshes) {
    for (Primitive& primitive : mesh.primitives) references.push_back(&primitive.material);
  }
  if (scene.material_ids.size() == scene.materials.size()) {
    std::vector<std::uint32_t> ids(scene.materials.size());
    for (const std::uint32_t* material : references) ids[*material] = scene.material_ids[*material];
    std::erase(ids, 0);
    scene.material_ids = std::move(ids);
  }
  keep_referenced(scene.materials, references);

  references.clear();
  for (Material& material : scene.materials) {
    for (std::optional<Texture>* slot : texture_slots(material)) {
      if (*slot) references.push_back(&(*slot)->bitmap);
    }
  }
  keep_referenced(scene.bitmaps, references);
}

void repair(Scene& scene, Warnings& warnings) {
  drop_unused(scene);
  if (scene.instances.empty()) throw no_triangles();
  repair_materials(scene, warnings);
  repair_cameras_and_lights(scene, warnings);
  repair_geometry(scene, warnings);
  drop_unused(scene);
  if (scene.instances.empty()) {
    throw Error("all its triangles have zero area or lie beyond 1e12, so there is nothing to draw; check its scale");
  }
  match_attributes(scene, warnings);
  scene.origin = choose_first_origin(scene);
  if (scene.origin != Double3{}) {
    recentre_skins(scene);
    return warnings.add_correction(local_origin_correction);
  }
  for (Light& light : scene.lights) light.offset = {};  // near zero, a float is precise enough
}

}  // namespace warpath::import
