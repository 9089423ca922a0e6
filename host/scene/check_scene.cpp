#include "host/scene/check_scene.h"

#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

void require(bool holds, std::string_view kind, std::size_t index, std::string_view fault) {
  if (!holds) throw Error(fmt::format("the scene's {} {} {}", kind, index, fault));
}

void check_primitive(const Scene& scene, const Primitive& primitive, std::size_t mesh) {
  const std::size_t count = primitive.positions.size();
  for (const std::size_t size : {primitive.normals.size(), primitive.tangents.size(), primitive.uvs[0].size(),
                                 primitive.uvs[1].size(), primitive.colors.size()}) {
    require(size == 0 || size == count, "mesh", mesh, "has an attribute of another length than its positions");
  }
  require(primitive.material < scene.materials.size(), "mesh", mesh, "names a material that does not exist");
  const auto in_range = [&](const auto& corners) { return std::ranges::max(corners) < count; };
  require(std::ranges::all_of(primitive.triangles, in_range), "mesh", mesh, "names a vertex that does not exist");
}

}  // namespace

void check_scene(const Scene& scene) {
  for (std::size_t i = 0; i < scene.meshes.size(); ++i) {
    for (const Primitive& primitive : scene.meshes[i].primitives) check_primitive(scene, primitive, i);
  }
  for (std::size_t i = 0; i < scene.instances.size(); ++i) {
    require(scene.instances[i].mesh < scene.meshes.size(), "instance", i, "names a mesh that does not exist");
    require(std::isnormal(determinant(scene.instances[i].to_world)), "instance", i, "has a singular transform");
  }
  for (std::size_t i = 0; i < scene.bitmaps.size(); ++i) {
    const Bitmap& bitmap = scene.bitmaps[i];
    const std::size_t values = std::visit([](const auto& texels) { return texels.size(); }, bitmap.texels);
    require(values == std::size_t{4} * bitmap.width * bitmap.height, "bitmap", i, "lacks four values for each texel");
  }
  for (std::size_t i = 0; i < scene.materials.size(); ++i) {
    for (const auto* slot : texture_slots(scene.materials[i])) {
      const std::optional<Texture>& texture = *slot;
      if (!texture) continue;
      const bool exists = texture->bitmap < scene.bitmaps.size() &&
                          std::min(scene.bitmaps[texture->bitmap].width, scene.bitmaps[texture->bitmap].height) > 0;
      require(exists && texture->uv_set < 2, "material", i, "names a bitmap or a UV set that does not exist");
    }
  }
}

}  // namespace warpath
