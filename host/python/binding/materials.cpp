// Materials and lights, as dictionaries of their fields.
#include <string>

#include "host/python/binding/errors.h"
#include "host/scene/material_fields.h"
#include "host/scene/transform.h"

namespace warpath::python {
namespace {

struct NamedField {
  const char* name;
  decltype(MaterialField::member) member;
};

// clang-format off
#define FIELD(name) NamedField{#name, &Material::name}
constexpr std::array named_fields{
    FIELD(unlit), FIELD(double_sided), FIELD(base_color), FIELD(alpha), FIELD(base_color_texture), FIELD(alpha_mode),
    FIELD(alpha_cutoff), FIELD(metallic), FIELD(roughness), FIELD(metallic_roughness_texture), FIELD(ior),
    FIELD(specular), FIELD(specular_color), FIELD(specular_texture), FIELD(specular_color_texture),
    FIELD(normal_texture), FIELD(normal_scale), FIELD(emission), FIELD(emission_texture), FIELD(transmission),
    FIELD(transmission_texture), FIELD(solid), FIELD(attenuation_color), FIELD(attenuation_distance),
    FIELD(clearcoat), FIELD(clearcoat_roughness), FIELD(clearcoat_texture), FIELD(clearcoat_roughness_texture),
    FIELD(clearcoat_normal_texture), FIELD(clearcoat_normal_scale), FIELD(sheen_color), FIELD(sheen_roughness),
    FIELD(sheen_color_texture), FIELD(sheen_roughness_texture), FIELD(anisotropy), FIELD(anisotropy_rotation),
    FIELD(anisotropy_texture), FIELD(cull_back_faces), FIELD(iridescence), FIELD(iridescence_ior),
    FIELD(iridescence_thickness_min), FIELD(iridescence_thickness_max), FIELD(iridescence_texture),
    FIELD(iridescence_thickness_texture), FIELD(dispersion), FIELD(diffuse_transmission),
    FIELD(diffuse_transmission_color), FIELD(diffuse_transmission_texture), FIELD(diffuse_transmission_color_texture),
    FIELD(edge_tint), FIELD(relative_ior), FIELD(null_surface), FIELD(shadow_catcher)};
#undef FIELD
// clang-format on
static_assert(named_fields.size() == material_table::rows.size(), "add the new field here, and to _materials.py");

// The bitmap, both wraps, `nearest`, the UV set and the transform.
using TextureFields = std::tuple<std::uint32_t, int, int, bool, std::uint32_t, std::array<float, 6>>;

template <typename Value>
nb::object to_python(const Value& value) {
  return nb::cast(value);
}
nb::object to_python(AlphaMode mode) { return nb::cast(static_cast<int>(mode)); }
nb::object to_python(const std::optional<Texture>& texture) {
  if (!texture) return nb::none();
  return nb::cast(TextureFields(texture->bitmap, static_cast<int>(texture->wrap_u), static_cast<int>(texture->wrap_v),
                                texture->nearest, texture->uv_set, texture->uv_transform));
}

template <typename Value>
void from_python(nb::handle given, Value& value) {
  value = nb::cast<Value>(given);
}
void from_python(nb::handle given, AlphaMode& mode) { mode = static_cast<AlphaMode>(nb::cast<int>(given)); }
void from_python(nb::handle given, std::optional<Texture>& texture) {
  if (given.is_none()) return;
  const auto [bitmap, wrap_u, wrap_v, nearest, uv_set, transform] = nb::cast<TextureFields>(given);
  texture = {bitmap, static_cast<Wrap>(wrap_u), static_cast<Wrap>(wrap_v), nearest, uv_set, transform};
}

Material make_material(const nb::dict& fields) {
  Material material{.name = nb::cast<std::string>(fields["name"])};
  for (const NamedField& field : named_fields)
    std::visit([&](auto member) { from_python(nb::object(fields[field.name]), material.*member); }, field.member);
  using Side = std::optional<std::uint32_t>;
  const MediumInterface sides{nb::cast<Side>(fields["inside"]), nb::cast<Side>(fields["outside"])};
  if (sides.inside || sides.outside) material.media = sides;
  return material;
}

nb::dict fields_of_material(const Material& material) {
  nb::dict fields;
  fields["name"] = text(material.name);
  for (const NamedField& field : named_fields)
    fields[field.name] = std::visit([&](auto member) { return to_python(material.*member); }, field.member);
  const MediumInterface sides = material.media.value_or(MediumInterface{});
  fields["inside"] = sides.inside;
  fields["outside"] = sides.outside;
  return fields;
}

nb::dict material_ranges() {
  nb::dict ranges;
  for (const MaterialField& row : material_table::rows) {
    if (!row.range) continue;
    ranges[std::ranges::find(named_fields, row.member, &NamedField::member)->name] =
        nb::make_tuple(row.range->low, row.range->high);
  }
  return ranges;
}

Light make_light(const std::string& name, int kind, const Float3& intensity, const Double3& position,
                 const Float3& direction, float inner_cone, float outer_cone, float range, const Float2& size,
                 const Float3& up, float angle, float radius) {
  Light light{name,       static_cast<Light::Kind>(kind),
              intensity,  {},
              direction,  inner_cone,
              outer_cone, range,
              {},         size,
              up,         angle,
              radius};
  set_position(light, position);
  return light;
}

nb::tuple fields_of_light(const Light& light) {
  return nb::make_tuple(text(light.name), static_cast<int>(light.kind), light.intensity, position_of(light),
                        light.direction, light.inner_cone, light.outer_cone, light.range, light.size, light.up,
                        light.angle, light.radius);
}

}  // namespace

void bind_materials(nb::module_& module) {
  nb::class_<Material>(module, "Material").def("fields", fields_of_material);
  module.def("make_material", make_material);
  module.def("material_ranges", material_ranges);

  nb::class_<Light>(module, "Light").def("fields", fields_of_light);
  module.def("make_light", make_light);
}

}  // namespace warpath::python
