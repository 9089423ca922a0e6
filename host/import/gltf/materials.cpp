#include "host/import/gltf/materials.h"

#include <utility>

#include <fmt/format.h>

#include "host/import/textures/bake.h"
#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath::import::gltf {
namespace {

// Leaves the default where the file says nothing.
void take(float& field, const Value& value) { field = static_cast<float>(value.number(field)); }
void take(Float3& field, const Value& value) { field = narrow(value.colour(widen(field))); }

void read_base_color(const Value& factor, const Value& texture, TextureReader& textures, Material& material) {
  const Float4 color = factor.numbers(Float4{1, 1, 1, 1});
  material.base_color = {color[0], color[1], color[2]};
  material.alpha = color[3];
  material.base_color_texture = textures.read(texture);
}

void read_coverage(const Value& source, Material& material) {
  const std::string mode = source["alphaMode"].text();
  if (mode == "MASK") material.alpha_mode = AlphaMode::mask;
  if (mode == "BLEND") material.alpha_mode = AlphaMode::blend;
  take(material.alpha_cutoff, source["alphaCutoff"]);
  material.double_sided = source["doubleSided"].flag(false);
}

void read_reflection(const Value& source, TextureReader& textures, Material& material) {
  const Value core = source["pbrMetallicRoughness"];
  take(material.metallic, core["metallicFactor"]);
  take(material.roughness, core["roughnessFactor"]);
  material.metallic_roughness_texture = textures.read(core["metallicRoughnessTexture"]);
  take(material.ior, source.extension("KHR_materials_ior")["ior"]);

  const Value specular = source.extension("KHR_materials_specular");
  take(material.specular, specular["specularFactor"]);
  take(material.specular_color, specular["specularColorFactor"]);
  material.specular_texture = textures.read(specular["specularTexture"]);
  material.specular_color_texture = textures.read(specular["specularColorTexture"]);
}

void read_emission(const Value& source, TextureReader& textures, Material& material) {
  const double strength = source.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1);
  material.emission = narrow(source["emissiveFactor"].colour({}) * strength);
  if (material.emission == Float3{} || !source["emissiveTexture"]) return;
  material.emission_texture = textures.read(source["emissiveTexture"]);
  // Without its texture, the factor of a lit window would light the whole wall.
  if (!material.emission_texture) material.emission = {};
}

void read_transmission(const Value& source, TextureReader& textures, Material& material) {
  const Value transmission = source.extension("KHR_materials_transmission");
  take(material.transmission, transmission["transmissionFactor"]);
  if (material.transmission > 0) material.transmission_texture = textures.read(transmission["transmissionTexture"]);

  // Paths measure the true thickness, so the factor says only whether there is a volume, and its texture nothing.
  const Value volume = source.extension("KHR_materials_volume");
  material.solid = volume["thicknessFactor"].number(0) > 0;
  take(material.attenuation_color, volume["attenuationColor"]);
  take(material.attenuation_distance, volume["attenuationDistance"]);
}

void read_clearcoat(const Value& source, TextureReader& textures, Material& material) {
  take(material.clearcoat, source["clearcoatFactor"]);
  if (material.clearcoat <= 0) return;
  take(material.clearcoat_roughness, source["clearcoatRoughnessFactor"]);
  take(material.clearcoat_normal_scale, source["clearcoatNormalTexture"]["scale"]);
  material.clearcoat_texture = textures.read(source["clearcoatTexture"]);
  material.clearcoat_roughness_texture = textures.read(source["clearcoatRoughnessTexture"]);
  material.clearcoat_normal_texture = textures.read(source["clearcoatNormalTexture"]);
}

void read_sheen(const Value& source, TextureReader& textures, Material& material) {
  take(material.sheen_color, source["sheenColorFactor"]);
  if (material.sheen_color == Float3{}) return;
  take(material.sheen_roughness, source["sheenRoughnessFactor"]);
  material.sheen_color_texture = textures.read(source["sheenColorTexture"]);
  material.sheen_roughness_texture = textures.read(source["sheenRoughnessTexture"]);
}

void read_anisotropy(const Value& source, TextureReader& textures, Material& material) {
  take(material.anisotropy, source["anisotropyStrength"]);
  if (material.anisotropy <= 0) return;
  take(material.anisotropy_rotation, source["anisotropyRotation"]);
  material.anisotropy_texture = textures.read(source["anisotropyTexture"]);
}

Bitmap bake_roughness(const Bitmap& source, float glossiness) {
  const Depth depth = is_eight_bit(source) ? Depth::eight : Depth::sixteen;
  return bake(source.name + " (roughness)", source.width, source.height, depth, [&](std::uint32_t x, std::uint32_t y) {
    return Float4{1, 1 - glossiness * texel_at(source, x, y)[3], 1, 1};
  });
}

}  // namespace

std::uint32_t MaterialReader::request(const Value& index) {
  const Value materials = document_["materials"];
  const auto [place, added] =
      places_.try_emplace(index ? std::optional(index.index_in(materials)) : std::nullopt, entries_.size());
  // glTF's default material is a rough white metal, which would vanish under an even sky.
  if (added) entries_.push_back(index ? read(index.item_of(materials)) : Entry{plain_grey()});
  return place->second;
}

MaterialReader::Entry MaterialReader::read(const Value& source) {
  Entry entry;
  Material& material = entry.material;
  material.name = source["name"].text();
  material.unlit = static_cast<bool>(source.extension("KHR_materials_unlit"));
  read_coverage(source, material);
  if (const Value older = source.extension("KHR_materials_pbrSpecularGlossiness")) {
    read_specular_glossiness(older, entry);
  } else {
    const Value core = source["pbrMetallicRoughness"];
    read_base_color(core["baseColorFactor"], core["baseColorTexture"], textures_, material);
    if (!material.unlit) read_reflection(source, textures_, material);
  }
  if (!material.unlit) {
    material.normal_texture = textures_.read(source["normalTexture"]);
    take(material.normal_scale, source["normalTexture"]["scale"]);
    read_emission(source, textures_, material);
    read_transmission(source, textures_, material);
    read_clearcoat(source.extension("KHR_materials_clearcoat"), textures_, material);
    read_sheen(source.extension("KHR_materials_sheen"), textures_, material);
    read_anisotropy(source.extension("KHR_materials_anisotropy"), textures_, material);
  }
  assign_uv_sets(entry);
  return entry;
}

// An infinite index reflects everything head on, so the specular colour becomes F0 itself: the conversion that
// KHR_materials_specular describes, which loses nothing.
void MaterialReader::read_specular_glossiness(const Value& source, Entry& entry) {
  Material& material = entry.material;
  read_base_color(source["diffuseFactor"], source["diffuseTexture"], textures_, material);
  const auto glossiness = static_cast<float>(source["glossinessFactor"].number(1));
  material.metallic = 0;
  material.ior = 0;
  material.roughness = 1 - glossiness;
  take(material.specular_color, source["specularFactor"]);
  material.specular_color_texture = textures_.read(source["specularGlossinessTexture"]);
  if (material.specular_color_texture) entry.glossiness = glossiness;
}

// TEXCOORD_2 and above take the place of a set that the material does not use.
void MaterialReader::assign_uv_sets(Entry& entry) {
  std::array taken{has_texture_on(entry.material, 0), has_texture_on(entry.material, 1)};
  for (std::optional<Texture>* slot : texture_slots(entry.material)) {
    if (!*slot || (*slot)->uv_set < 2) continue;
    std::size_t set = std::ranges::find(entry.uv_sources, (*slot)->uv_set) - entry.uv_sources.begin();
    if (set == 2) set = std::ranges::find(taken, false) - taken.begin();
    if (set == 2) {
      warnings_.add(fmt::format("material \"{}\" uses more than two UV sets; textures on TEXCOORD_{} are left out",
                                entry.material.name, (*slot)->uv_set));
      slot->reset();
      continue;
    }
    taken[set] = true;
    entry.uv_sources[set] = std::exchange((*slot)->uv_set, set);
  }
}

void MaterialReader::finish(Scene& scene) {
  scene.bitmaps = textures_.decode();
  std::map<std::pair<std::uint32_t, float>, std::uint32_t> baked;
  for (Entry& entry : entries_) {
    Material& material = scene.materials.emplace_back(std::move(entry.material));
    const std::optional<Texture>& source = material.specular_color_texture;
    if (!entry.glossiness || !source || scene.bitmaps[source->bitmap].width == 0) continue;
    const auto [place, added] = baked.try_emplace({source->bitmap, *entry.glossiness}, scene.bitmaps.size());
    if (added) scene.bitmaps.push_back(bake_roughness(scene.bitmaps[source->bitmap], *entry.glossiness));
    material.roughness = 1;
    material.metallic_roughness_texture = source;
    material.metallic_roughness_texture->bitmap = place->second;
  }
}

}  // namespace warpath::import::gltf
