#include "host/scene/staging/sky.h"

#include <algorithm>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/scene/staging/own_light.h"
#include "host/scene/staging/sky_presets.h"

namespace warpath {
namespace {

constexpr const char* added_note =
    "a neutral sky was added; `Lighting::sky_map/sky_radiance` gives another, and `Lighting::sky_map/sky_radiance` "
    "0,0,0 none";
constexpr const char* none_added_note =
    "the scene has its own lights, so no sky was added; `Staging::sky_preset` neutral adds one";

bool has_lights_or_fire(const Scene& scene) {
  return std::ranges::any_of(scene.lights, [](const Light& light) { return light.intensity != Float3{}; }) ||
         std::ranges::any_of(scene.media, [](const Medium& medium) { return medium.emission != Float3{}; });
}

}  // namespace

bool sky_is_given(const Staging& staging, const Lighting& lighting) {
  return staging.sky_file || staging.sky_radiance || staging.sky_preset || lighting.sky_map ||
         lighting.sky_radiance != Float3{};
}

void choose_sky(const Staging& staging, const Scene& scene, Lighting& lighting, std::vector<std::string>& notes) {
  if (staging.sky_file) {
    lighting.sky_map = load_bitmap(*staging.sky_file);
  } else if (staging.sky_radiance) {
    lighting.sky_map.reset();
    lighting.sky_radiance = *staging.sky_radiance;
  } else if (staging.sky_preset) {
    lighting.sky_map = make_sky(*staging.sky_preset);
  }
  if (sky_is_given(staging, lighting)) return;

  const bool is_adjusted = lighting.sky_scale != 1 || lighting.sky_rotation != 0;
  const bool asks_for_sky = is_adjusted && scene.cameras.empty();
  if (!has_lights_or_fire(scene) && (asks_for_sky || !emitters_light_scene(scene))) {
    lighting.sky_map = make_sky(SkyPreset::neutral);
    notes.emplace_back(added_note);
  } else if (is_adjusted) {
    throw Error(fmt::format(
        "{}: the scene has its own lights, so no sky was added; give one with `Lighting::sky_map/sky_radiance`",
        lighting.sky_scale != 1 ? "`Lighting::sky_scale`" : "`Lighting::sky_rotation`"));
  } else {
    notes.emplace_back(none_added_note);
  }
}

void keep_checkpoint_sky(bool had_sky, const Scene& scene, Lighting& lighting, std::vector<std::string>& notes) {
  const bool released_choice = scene.lights.empty() && (scene.cameras.empty() || !has_emitters(scene));
  if (had_sky == lighting.sky_map.has_value() || had_sky != released_choice) return;
  lighting.sky_map = had_sky ? std::optional(make_sky(SkyPreset::neutral)) : std::nullopt;
  std::ranges::replace(
      notes, std::string(had_sky ? none_added_note : added_note),
      fmt::format("the checkpoint was made {} the neutral sky, and goes on so", had_sky ? "with" : "without"));
}

}  // namespace warpath
