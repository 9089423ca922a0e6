#include <algorithm>

#include <fmt/format.h>

#include <warpath/placement.h>
#include <warpath/stage.h>

#include "host/scene/animation/frames.h"
#include "host/scene/check_scene.h"
#include "host/scene/lights.h"
#include "host/scene/media.h"
#include "host/scene/staging/clipping.h"
#include "host/scene/staging/sky.h"
#include "host/scene/staging/tour.h"
#include "host/scene/transform.h"
#include "host/system/require.h"

namespace warpath {
namespace {

void stand_up(Scene& scene) {
  const Transform turn = z_up_to_y_up();
  if (scene.animation) scene.animation->to_world = turn * scene.animation->to_world;
  for (Instance& instance : scene.instances) {
    if (!instance.node) instance.to_world = turn * instance.to_world;
  }
  for (Light& light : scene.lights) {
    if (light.node) continue;
    if (light.kind == Light::Kind::area) light.up = narrow(map_vector(turn, height_axis(light)));
    for (Float3* vector : {&light.position, &light.direction}) *vector = narrow(map_vector(turn, widen(*vector)));
    light.offset = map_vector(turn, light.offset);
  }
  for (Medium& medium : scene.media) {
    if (medium.box) medium.box = turn * *medium.box;
  }
  scene.origin = map_vector(turn, scene.origin);
  for (Camera& camera : scene.cameras) {
    if (camera.node) continue;
    for (Double3* vector : {&camera.eye, &camera.forward, &camera.up}) *vector = map_vector(turn, *vector);
  }
}

// A catcher's back is culled, since from below it would hide the model and show nothing.
Material ground_material(const Staging& staging, bool is_catcher) {
  const Float3 color = staging.ground_color.value_or(Float3{0.5F, 0.5F, 0.5F});
  for (const float value : color) require_within("`Staging::ground_color`", value, 0, 1);
  Material material{.name = "ground", .base_color = color, .metallic = 0, .specular = 0};
  material.shadow_catcher = material.cull_back_faces = is_catcher;
  if (!staging.ground_roughness) return material;
  require_within("`Staging::ground_roughness`", *staging.ground_roughness, 0, 1);
  material.roughness = *staging.ground_roughness;
  material.specular = 1;
  return material;
}

// A little below the model, so that it hides no floor of the model's own.
void add_ground(Scene& scene, const Bounds& bounds, const Material& look) {
  const auto material = static_cast<std::uint32_t>(scene.materials.size());
  scene.materials.push_back(look);
  const double size = 100 * bounds.radius;
  const Double3 middle{bounds.center[0], bounds.lower[1] - 1e-4 * bounds.radius, bounds.center[2]};
  scene.instances.push_back({static_cast<std::uint32_t>(scene.meshes.size()),
                             from_columns({size, 0, 0}, {0, size, 0}, {0, 0, size}, middle)});
  const Primitive square{.triangles = {{0, 1, 2}, {0, 2, 3}},
                         .positions = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}},
                         .material = material};
  scene.meshes.push_back({"ground", {square}});
}

}  // namespace

std::vector<std::string> stage(const Staging& staging, Scene& scene, Lighting& lighting, Settings& settings) {
  std::vector<TourView> views;
  return stage(staging, {}, scene, lighting, settings, views);
}

std::vector<std::string> stage(const Staging& staging, const Tour& tour, Scene& scene, Lighting& lighting,
                               Settings& settings, std::vector<TourView>& views) {
  check_scene(scene);
  if (staging.z_up) stand_up(scene);
  if (staging.normalize) normalize_scene(scene);
  const bool needs_catcher =
      settings.shadow_catcher && std::ranges::none_of(scene.materials, &Material::shadow_catcher);
  const bool has_ground = staging.ground || staging.ground_color || staging.ground_roughness || needs_catcher;
  const bool needs_bounds = has_ground || !staging.eye || !staging.target;
  const Bounds bounds = needs_bounds ? bounds_of(scene) : Bounds{};
  if (staging.fog) add_fog(scene, *staging.fog, bounding_box(scene));
  if (has_ground) add_ground(scene, bounds, ground_material(staging, settings.shadow_catcher));

  std::vector<std::string> notes;
  std::optional<FirstPose> pose(std::in_place, scene);
  views = choose_views(staging, tour, scene, bounds, settings, notes);
  if (!staging.keep_view) keep_effective_planes(scene, views, has_ground);
  pose->attach_cameras(staging, tour, views);
  if (settings.aperture > 0 && !staging.focus_distance && !staging.keep_view && (views.size() == 1 || tour.turntable)) {
    notes.push_back(
        fmt::format("the focus was chosen: `Settings::focus_distance` {}", views.front().settings.focus_distance));
  }

  if (staging.focus_distance && settings.aperture == 0)
    notes.emplace_back("`Settings::focus_distance` does nothing without `Settings::aperture`");
  if (scene.lights.empty() && staging.lights.empty() && lighting.light_scale != 1)
    notes.emplace_back("`Lighting::light_scale` does nothing: the scene has no punctual lights");

  choose_sky(staging, scene, lighting, notes);
  pose.reset();
  arrange_in_time(tour, scene, views);
  settings = views.front().settings;
  for (Material& material : scene.materials) material.cull_back_faces &= !staging.no_culling;
  if (!scene.lights.empty() && lighting.light_scale == 1 &&
      scene.generator.find("glTF Blender I/O") != std::string::npos) {
    notes.emplace_back(
        "Blender's Standard lighting mode exports punctual lights 683 times brighter than its emitters; if you used "
        "it, `Lighting::light_scale` 0.001464 undoes that");
  }

  // Last, because the sky's rule and the note above concern the file's own lights.
  scene.lights.insert(scene.lights.end(), staging.lights.begin(), staging.lights.end());
  check_lights(scene.lights);
  return notes;
}

}  // namespace warpath
