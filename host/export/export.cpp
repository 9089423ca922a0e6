#include <fmt/ranges.h>

#include <warpath/animation.h>
#include <warpath/error.h>
#include <warpath/export.h>

#include "host/compile/stages.h"
#include "host/export/color_atlas.h"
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

void warn_of_omissions(const ExportMaterial& material, const ExportScene& scene) {
  const Material& source = material.source();
  if (source.cull_back_faces) material.warn("the camera sees the back faces of single-sided materials");
  if (source.unlit || source.null_surface) return;
  if (source.iridescence > 0) material.warn("iridescence is left out");
  if (material.subsurface() != nullptr) {
    material.warn("subsurface scattering follows the peer's own model, and the boundary's tint is left out");
  } else if (source.diffuse_transmission > 0) {
    material.warn("diffuse transmission is left out");
  }
  if (material.absorption() && !material.inside().empty())
    material.warn("the attenuation of a solid with a medium inside is left out");
  if (!material.transmits()) return;
  if (source.solid && source.dispersion > 0) material.warn("dispersion is left out");
  const auto is_sphere = [](const Light& light) { return light.kind == Light::Kind::sphere; };
  if (!source.solid && material.smooth() && !std::ranges::all_of(scene.lights, is_sphere)) {
    material.warn("point, spot and directional lights do not shine through thin glass");
  }
}

// Both peers put air outside every boundary. Solids of one material have no boundary between them to get wrong.
void warn_of_nested_solids(const Geometry& geometry) {
  std::map<std::uint32_t, const ExportMaterial*> solids;
  for (const auto& [variant, material] : geometry.materials) {
    if (material.transmits() && material.source().solid && !material.source().relative_ior)
      solids[variant.material] = &material;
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

Exported write_still_scene(const Scene& scene, const Lighting& lighting, const Settings& settings,
                           std::uint64_t samples, Peer peer, const std::filesystem::path& folder) {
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
                              .sky_rotation = lighting.sky_rotation,
                              .media = media_of(scene),
                              .camera_medium = medium_id(scene, scene.camera_medium)};
  if (settings.camera.intrinsics)
    output.warn("the calibrated camera becomes a centred one with square pixels and no distortion");
  if (settings.shutter > 0) output.warn("motion blur is left out, and the scene stays as it is when the shutter opens");
  if (settings.shadow_catcher) output.warn("`Settings::shadow_catcher` is left out, so the camera sees the floor");
  if (settings.transparent_glass) output.warn("`Settings::transparent_glass` is left out, so glass shows the sky");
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
  Settings posed = settings;
  std::optional<Scene> copy;
  if (scene.animation) {
    posed.camera = camera_at(*scene.animation, settings.camera, settings.time);
    copy = scene_at(scene, settings.time);
  }
  if (std::optional<Scene> baked = with_color_atlases(copy ? *copy : scene, peer)) copy = std::move(baked);
  return write_still_scene(copy ? *copy : scene, lighting, posed, samples, peer, folder);
}

}  // namespace warpath
