#include <fmt/ranges.h>

#include "host/export/pbrt/material.h"
#include "host/export/pbrt/medium.h"
#include "host/export/pbrt/values.h"
#include "host/export/scene_writers.h"
#include "host/scene/transform.h"

namespace warpath::exporting {
namespace {

std::string format_vector(const Double3& value) { return fmt::format("{}", fmt::join(narrow(value), " ")); }

std::string camera(const Settings& settings) {
  const Camera& view = settings.camera;
  const bool orthographic = view.orthographic_height > 0;
  // Without a screen window, pbrt would apply the field of view to the image's shorter side.
  const double top = orthographic ? view.orthographic_height / 2 : 1;
  const double right = top * settings.width / settings.height;
  // pbrt's space is left-handed. Mirroring its camera leaves the scene's coordinates unchanged.
  std::string lines =
      fmt::format("Scale -1 1 1\nLookAt 0 0 0  {}  {}\nTranslate {}\nCamera ", format_vector(view.forward),
                  format_vector(view.up), format_vector(Double3{} - view.eye));
  lines += orthographic ? R"("orthographic")" : fmt::format(R"("perspective" "float fov" {:.9g})", view.fov);
  lines += fmt::format(R"( "float screenwindow" [{:.9g} {:.9g} {:.9g} {:.9g}])", -right, right, -top, top);
  if (settings.aperture > 0) {
    lines += fmt::format(R"( "float lensradius" {:.9g} "float focaldistance" {:.9g})", settings.aperture,
                         settings.focus_distance);
  }
  return lines + '\n';
}

std::string film(const Settings& settings, ExportFolder& folder) {
  if (settings.transparent || settings.layers.contains(Layer::alpha)) {
    folder.warn("`Settings::transparent` and the alpha layer are left out");
  }
  const bool layered = settings.layers.size() > settings.layers.count(Layer::alpha);
  if (layered) folder.warn("`Settings::layers` gives pbrt's own layers, which have no depth and another albedo");
  std::string lines = fmt::format(
      R"(Film {} "string filename" "scene.exr" "bool savefp16" false "integer xresolution" {} "integer yresolution" {})",
      layered ? R"("gbuffer" "string coordinatesystem" "world")" : R"("rgb")", settings.width, settings.height);
  if (const auto& crop = settings.crop) {
    lines += fmt::format(R"( "integer pixelbounds" [{} {} {} {}])", crop->left, crop->left + crop->width, crop->top,
                         crop->top + crop->height);
  }
  if (settings.clamp) {
    folder.warn("`Settings::clamp` limits pbrt's samples in XYZ, not in RGB");
    lines += fmt::format(R"( "float maxcomponentvalue" {})", *settings.clamp);
  }
  if (settings.filter == PixelFilter::box) return lines + "\nPixelFilter \"box\"\n";
  if (settings.filter == PixelFilter::tent) {
    return lines + "\nPixelFilter \"triangle\" \"float xradius\" 1 \"float yradius\" 1\n";
  }
  const double deviation = settings.filter == PixelFilter::gaussian ? 0.5 : blackman_harris_deviation;
  return lines + fmt::format("\nPixelFilter \"gaussian\" \"float sigma\" {} \"float xradius\" 2 \"float yradius\" 2\n",
                             deviation);
}

std::string light_source(const ExportLight& light) {
  if (light.kind == Light::Kind::directional) {
    return fmt::format("LightSource \"distant\"{}{}\n", pbrt_triple("rgb L", light.intensity),
                       pbrt_triple("point3 to", light.direction));
  }
  if (light.kind == Light::Kind::sphere) {
    return fmt::format(
        "AttributeBegin\n  Translate {}\n  Material \"diffuse\"{}\n  AreaLightSource \"diffuse\"{}\n"
        "  Shape \"sphere\" \"float radius\" {}\nAttributeEnd\n",
        format_vector(widen(light.position)), pbrt_triple("rgb reflectance", light.reflectance),
        pbrt_triple("rgb L", light.intensity), light.radius);
  }
  std::string source = R"("point")";
  if (light.kind == Light::Kind::spot) {
    source = fmt::format(R"("spot"{} "float coneangle" {:.7g} "float conedeltaangle" {:.7g})",
                         pbrt_triple("point3 to", light.direction), light.outer_cone / degree,
                         std::max(light.outer_cone - light.inner_cone, 0.0F) / degree);
  }
  return fmt::format("AttributeBegin\n  Translate {}\n  LightSource {}{}\nAttributeEnd\n",
                     format_vector(widen(light.position)), source, pbrt_triple("rgb I", light.intensity));
}

std::string sky(const Value& radiance, float rotation) {
  if (radiance.file.empty())
    return fmt::format("LightSource \"infinite\"{}\n", pbrt_triple("rgb L", radiance.constant));
  return fmt::format(
      "AttributeBegin\n  Rotate {} 0 1 0\n  LightSource \"infinite\" \"string filename\" \"{}\"\nAttributeEnd\n",
      rotation, radiance.file);
}

std::string shapes(const Geometry& geometry) {
  std::string lines;
  std::map<MaterialVariant, PbrtMaterial> materials;
  for (const auto& [variant, material] : geometry.materials)
    lines += (materials[variant] = pbrt_material(material)).definitions;
  const auto add_meshes = [&](const std::vector<Shape>& list) {
    for (const Shape& shape : list) {
      const PbrtMaterial& written = materials.at(shape.variant);
      lines += fmt::format("AttributeBegin\n{}  Shape \"plymesh\" \"string filename\" \"{}\"{}\nAttributeEnd\n",
                           written.attributes, shape.file, written.parameters);
    }
  };
  add_meshes(geometry.shapes);
  for (const Group& group : geometry.groups) {
    lines += fmt::format("ObjectBegin \"{}\"\n", group.id);
    add_meshes(group.shapes);
    lines += "ObjectEnd\n";
    for (const Transform& map : group.placements) {
      lines +=
          fmt::format("AttributeBegin\n  {}\n  ObjectInstance \"{}\"\nAttributeEnd\n", pbrt_transform(map), group.id);
    }
  }
  return lines;
}

}  // namespace

std::string pbrt_scene(const ExportScene& scene, ExportFolder& folder) {
  folder.warn("pbrt renders spectra, so light that has bounced off strong colours differs from RGB products");
  const Camera& view = scene.settings.camera;
  if (view.znear > 0 || std::isfinite(view.zfar)) folder.warn("the camera's clipping planes are left out");
  std::string lines = "Option \"disabletexturefiltering\" true\n";
  if (!scene.camera_medium.empty()) lines += fmt::format("MediumInterface \"{0}\" \"{0}\"\n", scene.camera_medium);
  lines += camera(scene.settings);
  // pbrt places a medium relative to the camera, and looks for the camera's own at WorldBegin.
  for (const ExportMedium& medium : scene.media) lines += pbrt_medium(medium, folder);
  lines += film(scene.settings, folder);
  lines +=
      fmt::format("Sampler \"halton\" \"integer pixelsamples\" {} \"integer seed\" {}\n", scene.samples, scene.seed);
  lines += fmt::format("Integrator \"volpath\" \"integer maxdepth\" {}\n\nWorldBegin\n", scene.settings.max_bounces);
  if (scene.sky) lines += sky(*scene.sky, scene.sky_rotation);
  for (const ExportLight& light : scene.lights) lines += light_source(light);
  return lines + shapes(scene.geometry);
}

}  // namespace warpath::exporting
