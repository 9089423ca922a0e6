#include "host/scene/check_scene.h"

#include <algorithm>

#include <warpath/error.h>

#include "host/scene/animation/check_animation.h"
#include "host/scene/material_fields.h"
#include "host/scene/media.h"
#include "host/scene/require_of.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

void check_primitive(const Scene& scene, const Primitive& primitive, std::size_t mesh) {
  const std::size_t count = primitive.positions.size();
  for (const std::size_t size : {primitive.normals.size(), primitive.tangents.size(), primitive.uvs[0].size(),
                                 primitive.uvs[1].size(), primitive.colors.size()}) {
    require_of(size == 0 || size == count, "mesh", mesh, "has an attribute of another length than its positions");
  }
  require_of(primitive.material < scene.materials.size(), "mesh", mesh, "names a material that does not exist");
  const auto in_range = [&](const auto& corners) { return std::ranges::max(corners) < count; };
  require_of(std::ranges::all_of(primitive.triangles, in_range), "mesh", mesh, "names a vertex that does not exist");
}

}  // namespace

void check_media(std::span<const Material> materials, std::size_t media) {
  for (std::size_t i = 0; i < materials.size(); ++i) {
    const auto [inside, outside] = materials[i].media.value_or(MediumInterface{});
    for (const std::optional<std::uint32_t> medium : {inside, outside})
      require_of(!medium || *medium < media, "material", i, "names a medium that does not exist");
  }
}

void check_textures(std::span<const Material> materials, std::span<const Bitmap> bitmaps) {
  for (std::size_t i = 0; i < bitmaps.size(); ++i) {
    const Bitmap& bitmap = bitmaps[i];
    const std::size_t values = std::visit([](const auto& texels) { return texels.size(); }, bitmap.texels);
    require_of(values == std::size_t{4} * bitmap.width * bitmap.height, "bitmap", i,
               "lacks four values for each texel");
  }
  for (std::size_t i = 0; i < materials.size(); ++i) {
    for (const auto* slot : texture_slots(materials[i])) {
      const std::optional<Texture>& texture = *slot;
      if (!texture) continue;
      const bool exists = texture->bitmap < bitmaps.size() &&
                          std::min(bitmaps[texture->bitmap].width, bitmaps[texture->bitmap].height) > 0;
      require_of(exists && texture->uv_set < 2, "material", i, "names a bitmap or a UV set that does not exist");
    }
  }
}

void check_scene(const Scene& scene) {
  for (std::size_t i = 0; i < scene.meshes.size(); ++i) {
    for (const Primitive& primitive : scene.meshes[i].primitives) check_primitive(scene, primitive, i);
  }
  for (std::size_t i = 0; i < scene.instances.size(); ++i) {
    require_of(scene.instances[i].mesh < scene.meshes.size(), "instance", i, "names a mesh that does not exist");
    require_of(std::isnormal(determinant(scene.instances[i].to_world)), "instance", i, "has a singular transform");
  }
  check_textures(scene.materials, scene.bitmaps);
  for (std::size_t i = 0; i < scene.media.size(); ++i) {
    const std::string fault = fault_of(scene.media[i]);
    require_of(fault.empty(), "medium", i, fault);
  }
  if (scene.camera_medium >= scene.media.size()) throw Error("the scene's camera medium does not exist");
  check_media(scene.materials, scene.media.size());
  check_animation(scene);
}

}  // namespace warpath
