// What a scene or an image holds.
#include <warpath/placement.h>
#include <warpath/report.h>

#include "host/report/json_text.h"

namespace warpath {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const Camera& camera) {
  Json json = {{"name", camera.name}, {"eye", camera.eye}, {"direction", camera.forward}, {"up", camera.up}};
  if (camera.orthographic_height > 0) {
    json["orthographic"] = camera.orthographic_height;
  } else {
    json["fov"] = camera.fov;
  }
  if (camera.aspect > 0) json["aspect"] = camera.aspect;
  if (camera.znear > 0) json["znear"] = camera.znear;
  if (std::isfinite(camera.zfar)) json["zfar"] = camera.zfar;
  return json;
}

Json describe(const Medium& medium) {
  Json json = {{"name", medium.name},
               {"extinction", medium.extinction},
               {"albedo", medium.albedo},
               {"anisotropy", medium.anisotropy}};
  if (medium.emission != Float3{}) json["emission"] = medium.emission;
  if (medium.extinction_grid) json["extinction_grid"] = medium.extinction_grid->size;
  if (medium.albedo_grid) json["albedo_grid"] = medium.albedo_grid->size;
  if (medium.emission_grid) json["emission_grid"] = medium.emission_grid->size;
  if (medium.subsurface) json["subsurface"] = true;
  return json;
}

Json describe(const Scene& scene) {
  const auto [stored, placed, emissive] = statistics_of(scene);
  Json json = {{"generator", scene.generator},  {"triangles", stored},
               {"instanced_triangles", placed}, {"emissive_triangles", emissive},
               {"meshes", scene.meshes.size()}, {"instances", scene.instances.size()}};
  const auto [low, high] = bounding_box(scene);
  json["bounds"] = {{"low", low}, {"high", high}};
  for (const char* list : {"materials", "textures", "lights", "cameras"}) json[list] = Json::array();
  for (const Material& material : scene.materials) json["materials"].push_back(material.name);
  for (const Bitmap& bitmap : scene.bitmaps) {
    json["textures"].push_back({{"name", bitmap.name}, {"width", bitmap.width}, {"height", bitmap.height}});
  }
  constexpr std::array kinds{"point", "spot", "directional", "area", "sphere"};
  for (const Light& light : scene.lights) {
    json["lights"].push_back({{"name", light.name},
                              {"kind", kinds.at(static_cast<std::size_t>(light.kind))},
                              {"intensity", light.intensity}});
    if (light.kind == Light::Kind::area) json["lights"].back()["size"] = light.size;
    if (light.kind == Light::Kind::sphere) json["lights"].back()["radius"] = light.radius;
    if (light.kind == Light::Kind::directional && light.angle > 0) json["lights"].back()["angle"] = light.angle;
  }
  for (const Camera& camera : scene.cameras) json["cameras"].push_back(describe(camera));
  for (const Medium& medium : scene.media) json["media"].push_back(describe(medium));
  if (scene.camera_medium) json["camera_medium"] = *scene.camera_medium;
  if (!scene.material_ids.empty()) json["material_ids"] = scene.material_ids;
  json["variants"] = scene.variants;
  json["animations"] = Json::array();
  for (const auto& [name, duration] : scene.clips)
    json["animations"].push_back({{"name", name}, {"duration", duration}});
  json["warnings"] = scene.warnings;
  return json;
}

Json describe(const Image& image) {
  Json json = {{"width", image.width}, {"height", image.height}, {"channels", Json::array()}};
  for (const Channel& channel : image.channels) json["channels"].push_back(channel.name);
  json["mean_radiance"] = mean_radiance(image);
  json["pixel_hash"] = pixel_hash(image);
  if (!image.provenance) return json;
  const Provenance& made = *image.provenance;
  json.update(
      {{"format_version", image.format_version},
       {"frame",
        {{"width", image.frame_width}, {"height", image.frame_height}, {"left", image.left}, {"top", image.top}}},
       {"build", made.build},
       {"device", made.device},
       {"arithmetic", made.arithmetic},
       {"launch", made.launch},
       {"seed", made.seed},
       {"scene_hash", made.scene_hash},
       {"spp", samples_per_pixel(image)},
       {"planned_spp", made.planned_samples},
       {"render_seconds", made.render_seconds},
       {"resumable", image.sums.has_value()},
       {"settings", made.settings},
       {"jobs", Json::array()}});
  for (const JobRange& range : made.jobs) json["jobs"].push_back({{"begin", range.begin}, {"end", range.end}});
  return json;
}

}  // namespace

SceneStatistics statistics_of(const Scene& scene) {
  std::vector<std::uint64_t> uses(scene.meshes.size());
  for (const Instance& instance : scene.instances) ++uses.at(instance.mesh);
  std::uint64_t stored = 0;
  std::uint64_t placed = 0;
  std::uint64_t emissive = 0;
  for (std::size_t mesh = 0; mesh < uses.size(); ++mesh) {
    for (const Primitive& primitive : scene.meshes[mesh].primitives) {
      const std::uint64_t count = primitive.triangles.size();
      stored += uses[mesh] > 0 ? count : 0;
      placed += uses[mesh] * count;
      emissive += scene.materials.at(primitive.material).emission != Float3{} ? uses[mesh] * count : 0;
    }
  }
  return {stored, placed, emissive};
}

std::string scene_json(const Scene& scene) { return json_text(describe(scene)); }
std::string image_json(const Image& image) { return json_text(describe(image)); }

}  // namespace warpath
