#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/export.h>

#include "host/compile/stages.h"
#include "host/export/scene_writers.h"
#include "host/export/sky.h"
#include "host/scene/check_scene.h"
#include "host/scene/lights.h"
#include "host/scene/transform.h"
#include "host/scene/validate.h"
#include "host/system/files.h"

namespace warpath {
namespace {

using namespace exporting;

constexpr std::int32_t largest_integer = std::numeric_limits<std::int32_t>::max();

std::vector<Light> lights_of(const Scene& scene, float scale, ExportFolder& output) {
  std::vector<Light> lights;
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    Light light = scene.lights[i];
    for (float& channel : light.intensity) channel = max(channel * scale, 0.0F);
    if (light.intensity == Float3{}) continue;
    light.position = narrow(position_of(light) - scene.origin);
    light.offset = {};
    if (light.name.empty()) light.name = fmt::format("light {}", i);
    if (light.kind == Light::Kind::area) {
      output.warn("an area light is left out, since the camera would see it", light.name);
      continue;
    }
    if (is_sized(light)) output.warn("a sun's angle is left out, so its shadows are sharp", light.name);
    if (light.kind == Light::Kind::spot) output.warn("a spot light's falloff follows a different curve", light.name);
    if (light.kind != Light::Kind::directional && std::isfinite(light.range)) {
      output.warn("a light's range is left out", light.name);
    }
    lights.push_back(light);
  }
  return lights;
}

void warn_of_omissions(const ExportMaterial& material, const ExportScene& scene) {
  const Material& source = material.source();
  if (source.cull_back_faces) material.warn("the camera sees the back faces of single-sided materials");
  if (source.unlit) return;
  if (source.iridescence > 0) material.warn("iridescence is left out");
  if (source.diffuse_transmission > 0) material.warn("diffuse transmission is left out");
  if (!material.transmits()) return;
  if (source.solid && source.dispersion > 0) material.warn("dispersion is left out");
  if (!source.solid && material.smooth() && !scene.lights.empty()) {
    material.warn("point, spot and directional lights do not shine through thin glass");
  }
}

// Both peers put air outside every boundary. Solids of one material have no boundary between them to get wrong.
void warn_of_nested_solids(const Geometry& geometry) {
  std::map<std::uint32_t, const ExportMaterial*> solids;
  for (const auto& [variant, material] : geometry.materials) {
    if (material.transmits() && material.source().solid) solids[variant.material] = &material;
  }
  if (solids.size() < 2) return;
  for (const auto& solid : solids) solid.second->warn("where solids touch or overlap, each refracts as if in air");
}

void warn_of_differences(const ExportMaterial& material, bool single_scatter) {
  if (material.has_normal_map())
    material.warn("normal maps follow each triangle's texture coordinates, not the mesh's tangents");
  if (material.kind() == ExportMaterial::Kind::lambert) return;
  if (!material.smooth() && !single_scatter) {
    material.warn(
        "rough surfaces lose the light that scatters more than once; render with `Settings::single_scatter` to match");
  }
  if (material.kind() == ExportMaterial::Kind::thin_glass && material.ior() != 1)
    material.warn("thin sheets reflect at two faces, not one");
  if (material.kind() != ExportMaterial::Kind::metal && !material.has_plain_fresnel()) {
    material.warn("specular factors, colours and textures are approximated or left out");
  }
}

}  // namespace

Exported export_scene(const Scene& scene, const Lighting& lighting, const Settings& settings, std::uint64_t samples,
                      Peer peer, const std::filesystem::path& folder) {
  validate(settings);
  validate(lighting);
  check_scene(scene);
  check_lights(scene.lights);
  if (samples < 1 || samples > largest_integer) {
    throw Error(
        fmt::format("`Plan::samples` {}: an export takes from 1 to {} samples a pixel", samples, largest_integer));
  }
  ExportFolder output(peer, folder);
  const std::filesystem::path file = folder / (peer == Peer::mitsuba ? "scene.xml" : "scene.pbrt");
  require_writable(file);

  Settings orthonormal = settings;
  orthonormal.camera.forward = unit(settings.camera.forward);
  orthonormal.camera.up = unit_across(settings.camera.up, orthonormal.camera.forward);
  orthonormal.camera.eye = settings.camera.eye - scene.origin;
  const ExportScene converted{.settings = orthonormal,
                              .samples = static_cast<std::int32_t>(samples),
                              .seed = static_cast<std::int32_t>(settings.seed & largest_integer),
                              .geometry = write_geometry(scene, output),
                              .lights = lights_of(scene, lighting.light_scale, output),
                              .sky = write_sky(lighting, output),
                              .sky_rotation = lighting.sky_rotation};
  if (settings.camera.intrinsics)
    output.warn("the calibrated camera becomes a centred one with square pixels and no distortion");
  if (settings.seed > largest_integer) output.warn("`Settings::seed` keeps only its lowest 31 bits");
  if (settings.filter == PixelFilter::blackman_harris) {
    output.warn("`Settings::filter` blackman-harris becomes a Gaussian of the same deviation");
  }
  if (scene.origin != Double3{} && settings.layers.contains(Layer::position)) {
    output.warn(
        fmt::format("the scene is moved near zero, so add {} to the position layer", fmt::join(scene.origin, ",")));
  }
  for (const auto& entry : converted.geometry.materials) {
    warn_of_omissions(entry.second, converted);
    warn_of_differences(entry.second, settings.single_scatter);
  }
  warn_of_nested_solids(converted.geometry);

  replace_file(file, peer == Peer::mitsuba ? mitsuba_scene(converted, output) : pbrt_scene(converted, output));
  return {file, output.warnings()};
}

}  // namespace warpath
