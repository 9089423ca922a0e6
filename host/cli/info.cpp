#include <memory>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/scene.h>

#include "host/cli/command.h"
#include "host/system/files.h"

namespace warpath::cli {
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
  return json;
}

Json describe(const Scene& scene) {
  std::vector<std::uint64_t> uses(scene.meshes.size());
  for (const Instance& instance : scene.instances) ++uses[instance.mesh];
  std::uint64_t stored = 0;
  std::uint64_t placed = 0;
  std::uint64_t emissive = 0;
  for (std::size_t mesh = 0; mesh < uses.size(); ++mesh) {
    for (const Primitive& primitive : scene.meshes[mesh].primitives) {
      const std::uint64_t count = primitive.triangles.size();
      stored += uses[mesh] > 0 ? count : 0;
      placed += uses[mesh] * count;
      emissive += scene.materials[primitive.material].emission != Float3{} ? uses[mesh] * count : 0;
    }
  }
  Json json = {{"generator", scene.generator},  {"triangles", stored},
               {"instanced_triangles", placed}, {"emissive_triangles", emissive},
               {"meshes", scene.meshes.size()}, {"instances", scene.instances.size()}};
  for (const char* list : {"materials", "textures", "lights", "cameras"}) json[list] = Json::array();
  for (const Material& material : scene.materials) json["materials"].push_back(material.name);
  for (const Bitmap& bitmap : scene.bitmaps) {
    json["textures"].push_back({{"name", bitmap.name}, {"width", bitmap.width}, {"height", bitmap.height}});
  }
  constexpr std::array kinds{"point", "spot", "directional"};
  for (const Light& light : scene.lights) {
    json["lights"].push_back({{"name", light.name},
                              {"kind", kinds.at(static_cast<std::size_t>(light.kind))},
                              {"intensity", light.intensity}});
  }
  for (const Camera& camera : scene.cameras) json["cameras"].push_back(describe(camera));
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

std::string spell(const Json& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (value.is_primitive()) return value.dump();
  std::string text;
  for (const auto& item : value.items()) {
    if (!text.empty()) text += value.is_array() ? "," : "  ";
    text += value.is_array() ? spell(item.value()) : fmt::format("{}={}", printable(item.key()), spell(item.value()));
  }
  return text;
}

void print_outline(const Json& json) {
  for (const auto& item : json.items()) {
    const Json& value = item.value();
    if (value.is_primitive()) {
      fmt::print("{}: {}\n", item.key(), spell(value));
      continue;
    }
    fmt::print("{}:{}\n", item.key(), value.is_array() ? fmt::format(" {}", value.size()) : "");
    for (const auto& part : value.items()) {
      fmt::print("  {}{}\n", value.is_array() ? "" : printable(part.key()) + ": ", spell(part.value()));
    }
  }
}

}  // namespace

void add_info(CLI::App& program, Console& console) {
  const auto file = std::make_shared<std::string>();
  CLI::App& command =
      add_command(program, console, "info", "Say what a scene holds and what was repaired, or how an EXR was made");
  command.add_option("file", *file, "A scene, an EXR or a PFM")->required();
  command.callback([file, &console] {
    const std::string extension = lowercase_extension(*file);
    const Json json =
        extension == ".exr" || extension == ".pfm" ? describe(read_image(*file)) : describe(load_scene(*file));
    console.json ? print_json(json) : print_outline(json);
  });
}

}  // namespace warpath::cli
