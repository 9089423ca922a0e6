// Matches each primitive's UV sets and tangents to what its material reads.
#include <fmt/format.h>
#include <tbb/parallel_for_each.h>

#include "host/import/repair/repair.h"
#include "host/import/repair/tangents.h"
#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath::import {
namespace {

// False if any has no direction: then none of them is trusted.
bool normalize_tangents(std::vector<Float4>& tangents) {
  for (Float4& tangent : tangents) {
    const auto [x, y, z] = narrow(unit(widen(tangent)));
    if (x == 0 && y == 0 && z == 0) return false;
    tangent = {x, y, z, tangent[3] < 0 ? -1.0F : 1.0F};
  }
  return !tangents.empty();
}

// Tangents that a file supplies follow the mesh's UVs, whatever the texture's transform, so generated ones do too. A
// transform that only scales and offsets does not change their direction.
Texture without_rotation(Texture texture, Warnings& warnings) {
  const std::array<float, 6>& m = texture.uv_transform;
  if (m[0] > 0 && m[4] > 0 && m[1] == 0 && m[3] == 0) return texture;
  warnings.add_correction("generated tangents do not turn or mirror with a texture's transform");
  texture.uv_transform = Texture{}.uv_transform;
  return texture;
}

void match(Primitive& primitive, const Material& material, Warnings& warnings) {
  for (std::uint32_t set = 0; set < 2; ++set) {
    if (!has_texture_on(material, set) || !primitive.uvs[set].empty()) continue;
    warnings.add(fmt::format("material \"{}\" has textures on a UV set that its mesh lacks", material.name));
    primitive.uvs[set] = primitive.uvs[1 - set];
    primitive.uvs[set].resize(primitive.positions.size());
  }
  const std::optional<Texture> texture = tangent_space_texture(material);
  if (!texture || primitive.normals.empty() || !normalize_tangents(primitive.tangents)) {
    primitive.tangents = std::vector<Float4>();
    if (texture) generate_tangents(primitive, without_rotation(*texture, warnings));
  }
  for (std::uint32_t set = 0; set < 2; ++set) {
    if (!has_texture_on(material, set)) primitive.uvs[set] = std::vector<Float2>();
  }
}

}  // namespace

void match_attributes(Scene& scene, Warnings& warnings) {
  tbb::parallel_for_each(scene.meshes, [&](Mesh& mesh) {
    tbb::parallel_for_each(mesh.primitives,
                           [&](Primitive& part) { match(part, scene.materials[part.material], warnings); });
  });
}

}  // namespace warpath::import
