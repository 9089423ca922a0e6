#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/names.h>
#include <warpath/report.h>
#include <warpath/scene_file.h>

#include "host/cli/command.h"
#include "host/cli/scene_options.h"
#include "host/system/files.h"

namespace warpath::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string to_text(const Json& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>());
  if (value.is_primitive()) return value.dump();
  std::string text;
  for (const auto& item : value.items()) {
    if (!text.empty()) text += value.is_array() ? "," : "  ";
    text +=
        value.is_array() ? to_text(item.value()) : fmt::format("{}={}", printable(item.key()), to_text(item.value()));
  }
  return text;
}

void print_outline(const Json& json) {
  for (const auto& item : json.items()) {
    const Json& value = item.value();
    if (value.is_primitive()) {
      fmt::print("{}: {}\n", item.key(), to_text(value));
      continue;
    }
    fmt::print("{}:{}\n", item.key(), value.is_array() ? fmt::format(" {}", value.size()) : "");
    for (const auto& part : value.items()) {
      fmt::print("  {}{}\n", value.is_array() ? "" : printable(part.key()) + ": ", to_text(part.value()));
    }
  }
}

Json describe(const SceneFile& file) {
  Json json = Json::parse(scene_json(file.scene));
  if (!file.setup) return json;
  const auto& [lighting, settings, samples, has_lights] = *file.setup;
  Json& setup = json["setup"] = {{"width", settings.width},
                                 {"height", settings.height},
                                 {"spp", samples},
                                 {"max_bounces", settings.max_bounces},
                                 {"filter", name_of(settings.filter)},
                                 {"sky", lighting.sky_map ? Json("map") : Json(lighting.sky_radiance)}};
  if (const auto& crop = settings.crop) setup["crop"] = {crop->left, crop->top, crop->width, crop->height};
  if (settings.clamp) setup["clamp"] = *settings.clamp;
  if (settings.aperture > 0)
    setup.update({{"aperture", settings.aperture}, {"focus_distance", settings.focus_distance}});
  return json;
}

}  // namespace

void add_info(CLI::App& program, Console& console) {
  const auto file = std::make_shared<std::string>();
  const auto options = std::make_shared<LoadOptions>();
  CLI::App& command = add_command(program, console, "info", "Describe a scene and its repairs, or how an EXR was made");
  command.add_option("file", *file, "A scene, an EXR or a PFM")->required();
  add_load_options(command, *options);
  add_define_option(command, *options);
  command.callback([file, options, &console] {
    const std::string extension = lowercase_extension(*file);
    const Json json = extension == ".exr" || extension == ".pfm" ? Json::parse(image_json(read_image(*file)))
                                                                 : describe(load_scene_file(*file, *options));
    console.json ? print_json(json) : print_outline(json);
  });
}

}  // namespace warpath::cli
