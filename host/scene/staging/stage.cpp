#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/stage.h>

#include "bvh/math/policy.h"
#include "host/scene/staging/tour.h"
#include "host/scene/transform.h"

namespace warpath {
namespace {

void stand_up(Scene& scene) {
  const Transform turn = from_columns({1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {});
  for (Instance& instance : scene.instances) instance.to_world = turn * instance.to_world;
  for (Light& light : scene.lights) {
    for (Float3* vector : {&light.position, &light.direction}) *vector = narrow(map_vector(turn, widen(*vector)));
  }
  for (Camera& camera : scene.cameras) {
    for (Double3* vector : {&camera.eye, &camera.forward, &camera.up}) *vector = map_vector(turn, *vector);
  }
}

// A little below the model, so that it hides no floor of the model's own.
void add_ground(Scene& scene, const Bounds& bounds) {
  const auto material = static_cast<std::uint32_t>(scene.materials.size());
  scene.materials.push_back({.name = "ground", .base_color = {0.5F, 0.5F, 0.5F}, .metallic = 0, .specular = 0});
  const double size = 100 * bounds.radius;
  const Double3 middle{bounds.center[0], bounds.lower[1] - 1e-4 * bounds.radius, bounds.center[2]};
  scene.instances.push_back({static_cast<std::uint32_t>(scene.meshes.size()),
                             from_columns({size, 0, 0}, {0, size, 0}, {0, 0, size}, middle)});
  const Primitive square{.triangles = {{0, 1, 2}, {0, 2, 3}},
                         .positions = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}},
                         .material = material};
  scene.meshes.push_back({"ground", {square}});
}

bool has_emitters(const Scene& scene) {
  std::vector<bool> shines;
  shines.reserve(scene.meshes.size());
  for (const Mesh& mesh : scene.meshes) {
    shines.push_back(std::ranges::any_of(mesh.primitives, [&](const Primitive& primitive) {
      const Material& material = scene.materials.at(primitive.material);
      return !primitive.triangles.empty() && !material.unlit && material.emission != Float3{};
    }));
  }
  return std::ranges::any_of(scene.instances, [&](const Instance& instance) { return shines[instance.mesh]; });
}

// Grey, darker below and behind, with a soft key light and a fill: under a constant sky, white and mirrors would have
// no shape.
Bitmap neutral_sky() {
  constexpr std::uint32_t width = 256;
  constexpr std::uint32_t height = 128;
  std::vector<float> texels;
  for (std::uint32_t y = 0; y < height; ++y) {
    for (std::uint32_t x = 0; x < width; ++x) {
      const Vec2 polar = ExactMath::on_circle((static_cast<float>(y) + 0.5F) / (2 * height));
      const Vec2 around = ExactMath::on_circle((static_cast<float>(x) + 0.5F) / width);
      const Vec3 direction{polar.y * around.y, polar.x, -polar.y * around.x};
      const auto lamp = [&](Vec3 toward, float cos_edge) {
        return saturate(2 * (warpath::dot(direction, normalize<ExactMath>(toward)) - cos_edge) / (1 - cos_edge));
      };
      const float dome = mix(0.12F, 0.6F, saturate(0.5F + 0.45F * direction.y + 0.3F * direction.z));
      const float radiance = dome + 6 * lamp({-0.45F, 0.7F, 0.55F}, 0.93F) + 1.5F * lamp({0.85F, 0.3F, 0.4F}, 0.93F);
      texels.insert(texels.end(), {radiance, radiance, radiance, 1});
    }
  }
  return {"neutral sky", width, height, std::move(texels)};
}

}  // namespace

std::vector<std::string> stage(const Staging& staging, Scene& scene, Lighting& lighting, Settings& settings) {
  std::vector<TourView> views;
  return stage(staging, {}, scene, lighting, settings, views);
}

std::vector<std::string> stage(const Staging& staging, const Tour& tour, Scene& scene, Lighting& lighting,
                               Settings& settings, std::vector<TourView>& views) {
  if (staging.z_up) stand_up(scene);
  const bool needs_bounds = staging.ground || !staging.eye || !staging.target;
  const Bounds bounds = needs_bounds ? bounds_of(scene) : Bounds{};
  if (staging.ground) add_ground(scene, bounds);

  std::vector<std::string> notes;
  views = choose_views(staging, tour, scene, bounds, settings, notes);
  settings = views.front().settings;
  if (settings.aperture > 0 && !staging.focus_distance && (views.size() == 1 || tour.turntable)) {
    notes.push_back(fmt::format("the focus was chosen: `Settings::focus_distance` {}", settings.focus_distance));
  }

  if (staging.focus_distance && settings.aperture == 0)
    notes.emplace_back("`Settings::focus_distance` does nothing without `Settings::aperture`");
  if (scene.lights.empty() && lighting.light_scale != 1)
    notes.emplace_back("`Lighting::light_scale` does nothing: the scene has no punctual lights");

  if (staging.sky_file) {
    lighting.sky_map = load_bitmap(*staging.sky_file);
  } else if (staging.sky_radiance) {
    lighting.sky_radiance = *staging.sky_radiance;
  } else if (scene.lights.empty() && (scene.cameras.empty() || !has_emitters(scene))) {
    lighting.sky_map = neutral_sky();
    notes.emplace_back(
        "a neutral sky was added; `Lighting::sky_map/sky_radiance` gives another, and `Lighting::sky_map/sky_radiance` "
        "0,0,0 none");
  } else if (lighting.sky_scale != 1 || lighting.sky_rotation != 0) {
    throw Error(fmt::format(
        "{}: the scene has its own lights, so no sky was added; give one with `Lighting::sky_map/sky_radiance`",
        lighting.sky_scale != 1 ? "`Lighting::sky_scale`" : "`Lighting::sky_rotation`"));
  }

  if (!scene.lights.empty() && lighting.light_scale == 1 &&
      scene.generator.find("glTF Blender I/O") != std::string::npos) {
    notes.emplace_back(
        "Blender's Standard lighting mode exports punctual lights 683 times brighter than its emitters; if you used "
        "it, `Lighting::light_scale` 0.001464 undoes that");
  }
  return notes;
}

}  // namespace warpath
