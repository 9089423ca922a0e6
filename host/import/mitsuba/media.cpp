#include "host/import/mitsuba/media.h"

#include "host/import/diagnose.h"
#include "host/import/mitsuba/vol.h"
#include "host/scene/transform.h"

namespace warpath::import::mitsuba {

Double3 Media::constant(const Element& element, const char* key, double fallback) {
  const Pattern value = textures_.color(element, key, fallback);
  if (!value.is_constant()) sources_.warn(element.where, "a medium cannot have a texture; it becomes grey");
  return value.typical();
}

Media::Volume Media::grid_volume(const Element& element) {
  const Parameter& file = element.require("filename");
  const std::filesystem::path path = sources_.require(file.where, file.word());
  PlacedGrid read;
  try {
    read = read_vol(read_unpacked(path).view);
  } catch (const Error& error) {
    file.where.fail(quote(file.word()) + ": " + error.what());
  }
  if (element.text("filter_type", "trilinear") != "trilinear" || element.text("wrap_mode", "clamp") != "clamp")
    sources_.warn(element.where, "a grid's filter and wrap mode become trilinear and clamp");
  element.ignore({"raw", "accel", "max_value", "send_data"});
  return {.grid = std::move(read.grid),
          .box = element.flag("use_grid_bbox", element.is_legacy) ? read.box : Transform{}};
}

Media::Volume Media::volume(const Element& medium, const char* key, double fallback) {
  const Parameter* found = medium.find(key);
  const Element* element = found != nullptr ? document_.element_of(*found) : nullptr;
  if (element == nullptr || element->kind != "volume") return {constant(medium, key, fallback)};
  if (!is_one_of(element->type, {"gridvolume", "constvolume"})) {
    element->warn_of_type(sources_, "is left out");
    return {{fallback, fallback, fallback}};
  }
  Volume result = element->type == "gridvolume" ? grid_volume(*element) : Volume{constant(*element, "value", 1)};
  result.box = transform_of(*element, "to_world") * result.box;
  element->warn_of_unread(sources_);
  return result;
}

float Media::anisotropy(const Element& medium) {
  const Element* phase = document_.child(medium, "phase");
  if (phase == nullptr) return 0;
  if (!is_one_of(phase->type, {"hg", "isotropic"})) phase->warn_of_type(sources_, "becomes isotropic");
  const double g = phase->type == "hg" ? phase->number("g", 0.8) : 0;
  phase->warn_of_unread(sources_);
  return static_cast<float>(g);
}

Medium Media::convert(const Element& element) {
  const double scale = element.number("scale", 1);
  if (element.is_legacy && (element.find("sigma_a") != nullptr || element.find("sigma_s") != nullptr))
    return Coefficients{constant(element, "sigma_a", 0) * scale, constant(element, "sigma_s", 0) * scale}.medium();

  const bool is_homogeneous = element.type == "homogeneous";
  Volume extinction = volume(element, element.is_legacy && !is_homogeneous ? "density" : "sigma_t", 1);
  Volume albedo = volume(element, "albedo", 0.75);
  Medium medium{.extinction = narrow(extinction.factor * scale), .albedo = narrow(albedo.factor)};
  if (is_homogeneous && !extinction.grid && !albedo.grid) return medium;
  if (is_homogeneous) sources_.warn(element.where, "a homogeneous medium with a grid ends at the grid's box");

  // The old versions' constant volumes have no bounds.
  const bool has_box = extinction.grid || !(is_homogeneous || element.is_legacy);
  if (has_box || albedo.grid) medium.box = has_box ? extinction.box : albedo.box;
  if (albedo.grid && albedo.box.rows != medium.box->rows) {
    GridSize size = extinction.grid ? extinction.grid->size : albedo.grid->size;
    if (checked_voxels(albedo.grid->size) > checked_voxels(size)) size = albedo.grid->size;
    sources_.warn(element.where, "the albedo's grid is resampled in the box of the extinction");
    albedo.grid = PlacedGrid{std::move(*albedo.grid), albedo.box}.resampled(*medium.box, size, true);
  }
  medium.extinction_grid = std::move(extinction.grid);
  medium.albedo_grid = std::move(albedo.grid);
  return medium;
}

std::optional<std::uint32_t> Media::index_of(const Element* medium) {
  if (medium == nullptr) return std::nullopt;
  if (const auto known = indices_.find(medium); known != indices_.end()) return known->second;
  if (medium->kind != "medium" || !is_one_of(medium->type, {"homogeneous", "heterogeneous"})) {
    medium->warn_of_type(sources_, "is left out");
    return std::nullopt;
  }
  Medium converted = convert(*medium);
  converted.name = medium->name.empty() ? medium->type : medium->name;
  converted.anisotropy = anisotropy(*medium);
  medium->ignore({"sample_emitters", "has_spectral_extinction", "method", "strategy"});
  medium->warn_of_unread(sources_);
  return indices_[medium] = list_.add(medium->where, std::move(converted), sources_);
}

}  // namespace warpath::import::mitsuba
