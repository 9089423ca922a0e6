#include "host/import/gltf/extensions.h"

#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath::import::gltf {
namespace {

constexpr auto supported = std::to_array<std::string_view>({
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    "KHR_xmp_json_ld",  // metadata only
    "KHR_xmp",          // its earlier name
});

bool is_supported(const Value& name) { return std::ranges::find(supported, name.text()) != supported.end(); }

}  // namespace

void check_extensions(const Value& root, Warnings& warnings) {
  for (const Value& name : root["extensionsRequired"].items()) {
    if (is_supported(name)) continue;
    if (name.text() == "KHR_texture_basisu") {
      throw Error(
          "it requires the extension KHR_texture_basisu, and KTX2 textures are not read; convert them to PNG, for "
          "example with \"gltf-transform ktxdecompress\"");
    }
    throw Error(
        fmt::format("it requires the extension {:.100}, which is not supported; export it without that", name.text()));
  }
  for (const Value& name : root["extensionsUsed"].items()) {
    if (!is_supported(name)) warnings.add(fmt::format("the extension {:.100} is ignored", name.text()));
  }
}

}  // namespace warpath::import::gltf
