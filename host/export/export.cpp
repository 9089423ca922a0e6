#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/export.h>

#include "host/compile/stages.h"
#include "host/export/peers.h"
#include "host/export/sky.h"
#include "host/scene/check_scene.h"
#include "host/scene/transform.h"
#include "host/scene/validate.h"
#include "host/system/files.h"

namespace warpath {
namespace {

using namespace exporting;

constexpr std::int32_t largest_integer = std::numeric_limits<std::int32_t>::max();

std::vector<Light> lights_of(const Scene& scene, float scale, Destination& destination) {
  std::vector<Light> lights;
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    Light light = scene.lights[i];
    for (float& channel : light.intensity) channel = max(channel * scale, 0.0F);
    if (light.intensity == Float3{}) continue;
    if (light.name.empty()) light.name = fmt::format("light {}", i);
    if (light.kind == Light::Kind::spot) destination.warn("a spot light's edge fades along another curve", light.name);
    if (light.kind != Light::Kind::directional && std::isfinite(light.range)) {
      destination.warn("a light's range is left out", light.name);
    }
    lights.push_back(light);
  }
  return lights;
}

void warn_of_look(const Look& look, bool single_scatter) {
  if (look.has_normal_map())
    look.warn("normal maps follow each triangle's texture coordinates, not the mesh's tangents");
  if (look.kind() == Look::Kind::lambert) return;
  if (!look.smooth() && !single_scatter) {
    look.warn(
        "rough surfaces lose the light that scatters more than once; render with `Settings::single_scatter` to match");
  }
  if (look.kind() == Look::Kind::sheet && look.ior() != 1) look.warn("thin sheets reflect at two faces, not one");
  if (look.kind() != Look::Kind::metal && !look.has_plain_fresnel()) {
    look.warn("specular factors, colours and textures are approximated or left out");
  }
}

}  // namespace

Exported export_scene(const Scene& scene, const Lighting& lighting, const Settings& settings, std::uint64_t samples,
                      Peer peer, const std::filesystem::path& folder) {
  validate(settings);
  validate(lighting);
  check_scene(scene);
  if (samples < 1 || samples > largest_integer) {
    throw Error(
        fmt::format("`Plan::samples` {}: an export takes from 1 to {} samples a pixel", samples, largest_integer));
  }
  Destination destination(peer, folder);
  const std::filesystem::path file = folder / (peer == Peer::mitsuba ? "scene.xml" : "scene.pbrt");
  require_writable(file);

  Settings squared = settings;
  squared.camera.forward = unit(settings.camera.forward);
  squared.camera.up = unit_across(settings.camera.up, squared.camera.forward);
  const Contents contents{.settings = squared,
                          .samples = static_cast<std::int32_t>(samples),
                          .seed = static_cast<std::int32_t>(settings.seed & largest_integer),
                          .geometry = write_geometry(scene, destination),
                          .lights = lights_of(scene, lighting.light_scale, destination),
                          .sky = write_sky(lighting, destination),
                          .sky_rotation = lighting.sky_rotation};
  if (settings.seed > largest_integer) destination.warn("`Settings::seed` keeps only its lowest 31 bits");
  if (settings.filter == PixelFilter::blackman_harris) {
    destination.warn("`Settings::filter` blackman-harris becomes a Gaussian of the same deviation");
  }
  for (const auto& entry : contents.geometry.looks) warn_of_look(entry.second, settings.single_scatter);

  replace_file(file, peer == Peer::mitsuba ? mitsuba_scene(contents, destination) : pbrt_scene(contents, destination));
  return {file, destination.warnings()};
}

}  // namespace warpath
