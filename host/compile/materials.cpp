#include <map>
#include <set>

#include <tbb/parallel_invoke.h>

#include "host/compile/albedo_tables.h"
#include "host/compile/stages.h"
#include "host/compile/textures.h"
#include "megakernel/shade/albedo.h"

namespace warpath {
namespace {

Vec3 to_unit_color(const Float3& color) { return min(max(to_vec3(color), splat(0)), splat(1)); }

void set_dielectric(MaterialRecord& record, const Material& material) {
  const bool infinite_index = material.ior <= 0;
  record.ior = infinite_index ? max_ior : material.ior;
  record.specular = saturate(material.specular);
  record.reflectance =
      to_vec3(material.specular_color) * (infinite_index ? 1 : square((record.ior - 1) / (record.ior + 1)));
  record.transmission = saturate(material.transmission);
  if (fabsf(record.ior - 1) < min_ior_contrast) {
    // Such a boundary neither reflects nor bends light, however rough it is, and its half vectors are undefined.
    record.specular = 0;
    if (record.metallic == 0) record.roughness = record.anisotropy = 0;
    record.ior = record.roughness == 0 && record.anisotropy == 0 ? 1 : 1.001F;
  }
  // The reflectance above keeps the index as given.
  record.ior = clamp(record.ior, 1 / max_ior, max_ior);
}

void set_volume(MaterialRecord& record, const Material& material) {
  if (record.transmission <= 0 || !material.solid) return;
  record.flags |= MaterialRecord::solid;
  record.dispersion = record.ior == 1 ? 0 : max(material.dispersion, 0.0F);
  const auto absorption = [&](float color) {
    const double halvings = -std::log2(double{clamp(color, 1e-6F, 1.0F)});
    return static_cast<float>(halvings / max(material.attenuation_distance, 1e-20F));
  };
  const Float3& color = material.attenuation_color;
  record.absorption = {absorption(color[0]), absorption(color[1]), absorption(color[2])};
  if (max_component(record.absorption) > 0) record.flags |= MaterialRecord::absorbs;
}

void set_film_and_translucency(MaterialRecord& record, const Material& material, TextureGatherer& textures) {
  record.iridescence = material.unlit ? 0 : saturate(material.iridescence);
  record.film_ior = max(material.iridescence_ior, 1.0F);
  record.film_thinnest = material.iridescence_thickness_min;
  record.film_thickest = material.iridescence_thickness_max;
  record.iridescence_texture = textures.add(material.iridescence_texture, Encoding::linear);
  record.film_thickness_texture = textures.add(material.iridescence_thickness_texture, Encoding::linear);

  record.translucency = material.unlit ? 0 : saturate(material.diffuse_transmission);
  record.translucency_color = to_unit_color(material.diffuse_transmission_color);
  record.translucency_texture = textures.add(material.diffuse_transmission_texture, Encoding::linear);
  record.translucency_color_texture = textures.add(material.diffuse_transmission_color_texture, Encoding::srgb);
}

bool is_pane(const MaterialRecord& record) {
  const bool may_be_smooth =
      record.metallic_roughness_texture != no_texture || Ggx<ExactMath>::of(record.roughness).smooth();
  return record.transmission > 0 && !record.is(MaterialRecord::solid | MaterialRecord::lambertian) && may_be_smooth;
}

void set_coatings(MaterialRecord& record, const Material& material, TextureGatherer& textures) {
  record.clearcoat = saturate(material.clearcoat);
  record.clearcoat_roughness = material.clearcoat_roughness;
  record.clearcoat_normal_scale = material.clearcoat_normal_scale;
  record.sheen_color = to_unit_color(material.sheen_color);
  record.sheen_roughness = material.sheen_roughness;
  const double angle = material.anisotropy_rotation;
  record.anisotropy_direction = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))};

  record.specular_texture = textures.add(material.specular_texture, Encoding::linear);
  record.specular_color_texture = textures.add(material.specular_color_texture, Encoding::srgb);
  record.transmission_texture = textures.add(material.transmission_texture, Encoding::linear);
  record.anisotropy_texture = textures.add(material.anisotropy_texture, Encoding::linear);
  record.sheen_color_texture = textures.add(material.sheen_color_texture, Encoding::srgb);
  record.sheen_roughness_texture = textures.add(material.sheen_roughness_texture, Encoding::linear);
  record.clearcoat_texture = textures.add(material.clearcoat_texture, Encoding::linear);
  record.clearcoat_roughness_texture = textures.add(material.clearcoat_roughness_texture, Encoding::linear);
  record.clearcoat_normal_texture = textures.add(material.clearcoat_normal_texture, Encoding::linear);

  const bool layered = record.clearcoat > 0 || max_component(record.sheen_color) > 0 || record.iridescence > 0 ||
                       record.translucency > 0;
  const bool bare = !layered && record.metallic == 0 && record.specular == 0 && record.transmission == 0;
  if (bare || material.unlit) {
    record.flags |= MaterialRecord::lambertian;
  } else if (layered || record.anisotropy > 0 || material.specular_texture || material.specular_color_texture ||
             material.transmission_texture) {
    record.flags |= MaterialRecord::coated;
  }
}

void set_media(MaterialRecord& record, const Material& material) {
  if (!material.media) return;
  record.flags |= MaterialRecord::bounds_volumes;
  record.volume_inside = static_cast<std::uint16_t>(material.media->inside.value_or(no_volume));
  record.volume_outside = static_cast<std::uint16_t>(material.media->outside.value_or(no_volume));
}

MaterialRecord record_of(const Material& material, TextureGatherer& textures) {
  MaterialRecord record{
      .base_color = to_unit_color(material.base_color),
      .base_color_texture = textures.add(material.base_color_texture, Encoding::srgb),
      .normal_texture = textures.add(material.normal_texture, Encoding::linear),
      .metallic_roughness_texture = textures.add(material.metallic_roughness_texture, Encoding::linear),
      .normal_scale = material.normal_scale,
      .metallic = saturate(material.metallic),
      .roughness = saturate(material.roughness),
      .emission = max(to_vec3(material.emission), splat(0)),
      .emission_texture = textures.add(material.emission_texture, Encoding::srgb),
      .alpha = material.alpha,
      .alpha_cutoff = material.alpha_cutoff,
      .anisotropy = saturate(material.anisotropy)};
  if (material.unlit) record.flags |= MaterialRecord::unlit;
  if (!material.unlit && max_component(record.emission) > 0) record.flags |= MaterialRecord::emits;
  if (material.double_sided) record.flags |= MaterialRecord::double_sided;
  if (material.alpha_mode == AlphaMode::mask) record.flags |= MaterialRecord::alpha_mask;
  if (material.alpha_mode == AlphaMode::blend) record.flags |= MaterialRecord::alpha_blend;
  set_dielectric(record, material);
  set_volume(record, material);
  set_film_and_translucency(record, material, textures);
  set_coatings(record, material, textures);
  if (material.cull_back_faces && !record.is(MaterialRecord::solid)) record.flags |= MaterialRecord::culled;
  if (is_pane(record)) record.flags |= MaterialRecord::pane;
  if (material.shadow_catcher) record.flags |= MaterialRecord::catches_shadows;
  if (material.relative_ior) record.flags |= MaterialRecord::relative_ior;
  record.edge_tint = to_unit_color(material.edge_tint);
  if (record.metallic > 0 && max_component(splat(1) - record.edge_tint) > 0) record.flags |= MaterialRecord::tints_edge;
  // Its textures have been gathered all the same, so that they keep their places when the material is edited.
  if (material.null_surface) {
    record.flags = MaterialRecord::null_surface | MaterialRecord::lambertian;
    record.transmission = record.translucency = record.iridescence = record.dispersion = 0;
  }
  set_media(record, material);
  return record;
}

class TableGatherer {
 public:
  explicit TableGatherer(std::vector<AlbedoTable>& tables) : tables_(tables) {}

  void add_gloss(const MaterialRecord& record) {
    if (tables_.empty()) tables_.push_back(ggx_table());
    if (max_component(record.sheen_color) > 0) {
      grow_to(table::sheen + 1);
      tables_[table::sheen] = sheen_table();
    }
    if (record.anisotropy > 0) add_strengths(record, {}, table::anisotropic);
  }

  // After all gloss, whose tables have fixed places. Returns the first table's index.
  std::uint32_t add_glass(const MaterialRecord& record) {
    const bool anisotropic = record.anisotropy > 0;
    // Smooth glass loses nothing, and makes no use of what it reads from table 0.
    if (record.roughness == 0 && !anisotropic) return 0;
    const GlassKind glass{record.ior, min(max_component(record.reflectance), 1.0F) * record.specular, record.specular};
    const auto [known, is_new] = glasses_.try_emplace({glass, anisotropic}, tables_.size());
    if (anisotropic) {
      grow_to(known->second + table::strengths * table::azimuths);
      add_strengths(record, glass, known->second);
    } else if (is_new) {
      tables_.push_back(glass_table(glass));
    }
    return known->second;
  }

 private:
  void grow_to(std::size_t count) { tables_.resize(std::max(tables_.size(), count)); }

  // The two strengths around the record's, and all below them if a texture can weaken it.
  void add_strengths(const MaterialRecord& record, const std::optional<GlassKind>& glass, std::size_t run) {
    const int below = GridPlace::of(record.anisotropy, table::strengths).index;
    for (int strength = record.anisotropy_texture == no_texture ? below : 0; strength <= below + 1; ++strength) {
      const std::size_t first = run + strength * table::azimuths;
      if (!filled_.insert(first).second) continue;
      grow_to(first + table::azimuths);
      fill_anisotropic_tables(strength, glass, std::span(tables_).subspan(first, table::azimuths));
    }
  }

  std::vector<AlbedoTable>& tables_;
  std::map<std::pair<GlassKind, bool>, std::uint32_t> glasses_;
  std::set<std::size_t> filled_;
};

void add_tables(CompiledMaterials& materials) {
  TableGatherer tables(materials.tables);
  for (const MaterialRecord& record : materials.records) {
    if (!record.is(MaterialRecord::lambertian)) tables.add_gloss(record);
  }
  for (MaterialRecord& record : materials.records) {
    if (record.is(MaterialRecord::solid) && !record.is(MaterialRecord::lambertian))
      record.glass_table = tables.add_glass(record);
  }
}

}  // namespace

CompiledMaterials compile_materials(const Scene& scene, const TexelsCopied& copied) {
  std::vector<bool> used(scene.materials.size());
  for (const Mesh& mesh : scene.meshes) {
    for (const Primitive& primitive : mesh.primitives) used[primitive.material] = true;
  }
  return compile_materials(scene.materials, scene.bitmaps, used, copied);
}

CompiledMaterials compile_materials(std::span<const Material> materials, std::span<const Bitmap> bitmaps,
                                    const std::vector<bool>& used, const TexelsCopied& copied) {
  CompiledMaterials compiled{.used = used};
  TextureGatherer textures(bitmaps, compiled);
  for (std::size_t i = 0; i < used.size(); ++i) {
    compiled.records.push_back(used[i] ? record_of(materials[i], textures)
                                       : MaterialRecord{.flags = MaterialRecord::lambertian});
    compiled.transmits_at_infinite_index |= materials[i].ior <= 0 && compiled.records[i].transmission > 0;
  }
  tbb::parallel_invoke([&] { textures.copy_texels(copied); }, [&] { add_tables(compiled); });
  return compiled;
}

void add_relative_tables(CompiledMaterials& materials) {
  float lowest = max_ior;
  float highest = 0;
  bool is_rough = false;
  for (const MaterialRecord& record : materials.records) {
    if (!record.is(MaterialRecord::nests)) continue;
    lowest = min(lowest, record.ior);
    highest = max(highest, record.ior);
    is_rough = is_rough || record.roughness > 0;
  }
  if (!is_rough) return;
  const auto steps = static_cast<int>(rintf(table::ior_step<ExactMath>(min(highest / lowest, max_ior))));
  materials.overlaps.relative_table = static_cast<std::int32_t>(materials.tables.size()) + steps;
  materials.overlaps.relative_steps = steps;
  for (int step = -steps; step <= steps; ++step) materials.tables.push_back(glass_table_at_step(step));
}

}  // namespace warpath
