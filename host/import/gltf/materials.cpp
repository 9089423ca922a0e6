#include "host/import/gltf/materials.h"

#include <utility>

#include <fmt/format.h>

#include "host/import/diagnose.h"
#include "host/import/textures/bake.h"
#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath::import::gltf {
namespace {

// Each leaves the field as it is if the value is absent.
void assign(float& field, const Value& value) { field = static_cast<float>(value.number(field)); }
void assign(Float3& field, const Value& value) { field = narrow(value.colour(widen(field))); }
void assign(bool& field, const Value& value) { field = value.flag(field); }
void assign(AlphaMode& field, const Value& value) {
  if (value.text() == "MASK") field = AlphaMode::mask;
  if (value.text() == "BLEND") field = AlphaMode::blend;
}

template <typename Type>
void assign_greatest(Type& value, const AnimationTrack& track, const MaterialField& field) {
  const auto [low, high] = field.range.value_or(material_table::positive);
  const float greatest = std::clamp(std::ranges::max(track.values), low, high);
  if constexpr (std::is_same_v<Type, float>) value = greatest;
  if constexpr (std::is_same_v<Type, Float3>) value.fill(greatest);
}

void read_base_color(const Value& factor, Material& material) {
  const Float4 color = factor.numbers(Float4{1, 1, 1, 1});
  material.base_color = {color[0], color[1], color[2]};
  material.alpha = color[3];
}

bool is_replaced_by_specular_glossiness(std::string_view path) {
  return is_one_of(path.substr(0, path.find('/')),
                   {"pbrMetallicRoughness", "KHR_materials_ior", "KHR_materials_specular"});
}

Bitmap bake_roughness(const Bitmap& source, float glossiness) {
  const Depth depth = is_eight_bit(source) ? Depth::eight : Depth::sixteen;
  return bake(source.name + " (roughness)", source.width, source.height, depth, [&](std::uint32_t x, std::uint32_t y) {
    return Float4{1, 1 - glossiness * texel_at(source, x, y)[3], 1, 1};
  });
}

}  // namespace

Value find_in_material(Value material, std::string_view path) {
  if (path.starts_with("KHR_")) material = material["extensions"];
  while (material && !path.empty()) {
    const std::string_view step = path.substr(0, path.find('/'));
    material = material[step];
    path.remove_prefix(std::min(step.size() + 1, path.size()));
  }
  return material;
}

// glTF's default material is a rough white metal, which would vanish under a uniform sky. So the default is a diffuse
// grey, or white under vertex colours.
std::uint32_t MaterialReader::request(const Value& index, bool has_vertex_colors) {
  const Value materials = document_["materials"];
  const std::size_t key = index ? index.index_in(materials) : materials.size() + (has_vertex_colors ? 1 : 0);
  const auto [slot, added] = indices_.try_emplace(key, entries_.size());
  if (added) entries_.push_back(index ? read(key) : Entry{plain_grey()});
  if (added && !index && has_vertex_colors) {
    entries_.back().material.base_color = {1, 1, 1};
    warnings_.add_correction("glTF vertex colours without a material are no longer darkened");
  }
  return slot->second;
}

MaterialReader::Entry MaterialReader::read(std::size_t index) {
  const Value source = document_["materials"].at(index);
  const std::vector<AnimationTrack> tracks = clip_ ? tracks_of(clip_->materials, index) : std::vector<AnimationTrack>();
  Entry entry;
  Material& material = entry.material;
  if (!tracks.empty()) material.node = clip_->builder.add({.tracks = tracks});
  material.name = source["name"].text();
  material.unlit = static_cast<bool>(source.extension("KHR_materials_unlit"));
  const Value specular_glossiness = source.extension("KHR_materials_pbrSpecularGlossiness");
  if (specular_glossiness) {
    read_specular_glossiness(specular_glossiness, entry);
  } else {
    read_base_color(source["pbrMetallicRoughness"]["baseColorFactor"], material);
  }
  if (!material.unlit) {
    const double strength = source.extension("KHR_materials_emissive_strength")["emissiveStrength"].number(1);
    material.emission = narrow(source["emissiveFactor"].colour({}) * strength);
    if (std::ranges::count(tracks, Property::emission, &AnimationTrack::property) > 0) material.emission = {1, 1, 1};
    // A path tracer measures the true thickness, so the factor says only whether there is a volume.
    material.solid = source.extension("KHR_materials_volume")["thicknessFactor"].number(0) > 0;
  }
  for_each_field(material, [&]<typename Type>(const MaterialField& field, Type& value) {
    if (field.gltf_path.empty() || !field.is_read(material)) return;
    if (specular_glossiness && is_replaced_by_specular_glossiness(field.gltf_path)) return;
    if constexpr (std::is_same_v<Type, std::optional<Texture>>) {
      value = textures_.read(find_in_material(source, field.gltf_path));
    } else {
      assign(value, find_in_material(source, field.gltf_path));
      // A factor that starts at 0 must not leave out the values and the textures that depend on it.
      const auto track = std::ranges::find(tracks, field.gltf_path, &AnimationTrack::field);
      if (track != tracks.end()) assign_greatest(value, *track, field);
    }
  });
  // Without its texture, the emission of a lit window would cover the whole wall.
  if (source["emissiveTexture"] && !material.emission_texture && material.emission != Float3{}) material.emission = {};
  // KHR_materials_volume makes doubleSided irrelevant to the boundary of a volume.
  material.cull_back_faces = !material.double_sided && !material_table::refracts(material);
  if (material.iridescence > 0) warnings_.add_correction("glTF iridescence is read");
  if (material.dispersion > 0) warnings_.add_correction("glTF dispersion is read");
  if (material.diffuse_transmission > 0) warnings_.add_correction("glTF diffuse transmission is read");
  assign_uv_sets(entry);
  return entry;
}

// With an infinite index of refraction, the specular colour is F0 itself. This is the lossless conversion that
// KHR_materials_specular describes.
void MaterialReader::read_specular_glossiness(const Value& source, Entry& entry) {
  Material& material = entry.material;
  read_base_color(source["diffuseFactor"], material);
  material.base_color_texture = textures_.read(source["diffuseTexture"]);
  const auto glossiness = static_cast<float>(source["glossinessFactor"].number(1));
  material.metallic = 0;
  material.ior = 0;
  material.roughness = 1 - glossiness;
  assign(material.specular_color, source["specularFactor"]);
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
  scene.material_ids.resize(entries_.size());
  for (const auto& [key, index] : indices_) scene.material_ids[index] = static_cast<std::uint32_t>(key + 1);
  std::map<std::pair<std::uint32_t, float>, std::uint32_t> baked;
  for (Entry& entry : entries_) {
    Material& material = scene.materials.emplace_back(std::move(entry.material));
    const std::optional<Texture>& source = material.specular_color_texture;
    if (!entry.glossiness || !source || scene.bitmaps[source->bitmap].width == 0) continue;
    const auto [slot, added] = baked.try_emplace({source->bitmap, *entry.glossiness}, scene.bitmaps.size());
    if (added) scene.bitmaps.push_back(bake_roughness(scene.bitmaps[source->bitmap], *entry.glossiness));
    material.roughness = 1;
    material.metallic_roughness_texture = source;
    material.metallic_roughness_texture->bitmap = slot->second;
  }
}

}  // namespace warpath::import::gltf
