// Media, as dictionaries of their fields.
#include "host/scene/media.h"

#include "host/python/binding/arrays.h"
#include "host/python/binding/errors.h"

namespace warpath::python {
namespace {

constexpr std::array grid_names{"extinction_grid", "albedo_grid", "emission_grid"};

VoxelGrid make_grid(const Input<float>& array) {
  const auto side = [&](std::size_t axis) { return static_cast<std::uint32_t>(array.shape(axis)); };
  return {{side(2), side(1), side(0)}, array.ndim() == 4 ? side(3) : 1, to_vector<float>(array)};
}

nb::object to_array(const std::optional<VoxelGrid>& grid) {
  if (!grid) return nb::none();
  const auto [x, y, z] = grid->size;
  return grid->channels == 1 ? to_numpy<float>(grid->values, {z, y, x}) : to_numpy<float>(grid->values, {z, y, x, 3});
}

Medium make_medium(const nb::dict& fields) {
  Medium medium{.name = nb::cast<std::string>(fields["name"]),
                .extinction = nb::cast<Float3>(fields["extinction"]),
                .albedo = nb::cast<Float3>(fields["albedo"]),
                .emission = nb::cast<Float3>(fields["emission"]),
                .anisotropy = nb::cast<float>(fields["anisotropy"]),
                .subsurface = nb::cast<bool>(fields["subsurface"])};
  if (const nb::object box = fields["box"]; !box.is_none())
    medium.box = {to_vector<decltype(Transform::rows)>(nb::cast<Input<double>>(box)).front()};
  for (std::size_t i = 0; i < grid_names.size(); ++i) {
    const nb::object given = fields[grid_names.at(i)];
    if (!given.is_none()) *grid_slots(medium).at(i) = make_grid(nb::cast<Input<float>>(given));
  }
  return medium;
}

nb::dict fields_of_medium(const Medium& medium) {
  nb::dict fields;
  fields["name"] = text(medium.name);
  fields["extinction"] = medium.extinction;
  fields["albedo"] = medium.albedo;
  fields["emission"] = medium.emission;
  fields["anisotropy"] = medium.anisotropy;
  fields["subsurface"] = medium.subsurface;
  if (medium.box) fields["box"] = medium.box->rows;
  for (std::size_t i = 0; i < grid_names.size(); ++i) fields[grid_names.at(i)] = to_array(*grid_slots(medium).at(i));
  return fields;
}

}  // namespace

void bind_media(nb::module_& module) {
  nb::class_<Medium>(module, "Medium").def("fields", fields_of_medium);
  module.def("make_medium", make_medium);
}

}  // namespace warpath::python
