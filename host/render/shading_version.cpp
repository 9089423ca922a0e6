#include "host/render/shading_version.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "host/render/frame_setup.h"

namespace warpath {
namespace {

constexpr const char* version_key = "shading-version";

struct Part {
  const char* name;
  bool is_present;
};

std::string names_of(std::initializer_list<Part> parts) {
  std::vector<const char*> names;
  for (const Part& part : parts) {
    if (part.is_present) names.push_back(part.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

bool is_coated(const MaterialRecord& material) {
  return material.clearcoat > 0 || max_component(material.sheen_color) > 0;
}

// What version 2 renders differently in this scene, for any view.
std::string changed_in(const CompiledScene& scene) {
  const auto has = [&](Features features) { return (scene.features & features) != 0; };
  return names_of({{"light through thin glass", has(feature::panes)},
                   {"doubled faces", has(feature::doubled_faces)},
                   {"decals", scene.materials.overlaps.wall_size > 0},
                   {"nested solids", has(feature::nested_solids)},
                   {"coatings", std::ranges::any_of(scene.materials.records, is_coated)},
                   {"normal maps", has(feature::normal_maps)}});
}

}  // namespace

std::vector<std::string> choose_shading_version(const Plan& plan, Team* team, const CompiledScene& scene,
                                                Film::State& film) {
  const bool is_old =
      plan.resume != nullptr && plan.resume->provenance && !plan.resume->provenance->settings.contains(version_key);
  const bool resumes_old = !share(team, is_old ? version_key : "").front().empty();
  // These two are compiled into the scene, so a checkpoint without them cannot go on.
  const std::string repairs =
      names_of({{"huge triangles split", scene.geometry.is_refined},
                {"transmission at an index of 0", scene.materials.transmits_at_infinite_index}});
  const std::string in_scene = changed_in(scene);

  const bool has_media = (scene.features & (feature::absorption | feature::nested_solids)) != 0;
  film.starts_in_solid.clear();
  for (Settings& view : film.views) {
    view.shading_version = film.given_shading_version;
    film.starts_in_solid.push_back(has_media && !view_record_of(view, nullptr, scene).media.is_default());
  }

  std::vector<std::string> warnings;
  for (const bool is_inside : {false, true}) {
    std::map<std::string, std::string>& settings = film.shading_settings[is_inside] = {};
    const std::string changed = names_of({{in_scene.c_str(), !in_scene.empty()}, {"a camera in a solid", is_inside}});
    if (!repairs.empty()) settings["corrections"] = repairs;
    if (film.given_shading_version == 1 || changed.empty()) continue;
    if (!resumes_old) {
      settings[version_key] = "2, for " + changed;
    } else if (film.starts_in_solid.front() == is_inside) {  // a resumed film has one view
      film.views.front().shading_version = 1;
      warnings.push_back(
          fmt::format("{} was made with `Settings::shading_version` 1, and goes on so; version 2 corrects {}",
                      plan.resume_name, changed));
    }
  }
  return warnings;
}

}  // namespace warpath
