#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/layers.h>

#include "host/cli/command.h"
#include "host/cli/options.h"
#include "host/cli/output_name.h"

namespace warpath::cli {
namespace {

struct TonemapArguments {
  std::string input;
  std::vector<std::string> outputs;
  std::string layer;
  LayerView view;
};

Names<LayerMapping> mapping_names() {
  using enum LayerMapping;
  return {{"colour", colour}, {"albedo", albedo}, {"normal", normal}, {"depth", depth},
          {"linear", linear}, {"log", log},       {"ids", ids}};
}

void print(const LayerPicture& shown, const std::string& output, const Console& console) {
  const Picture& picture = shown.picture;
  std::string mapping;
  for (const auto& [name, value] : mapping_names()) mapping += value == shown.mapping ? name : "";
  if (console.json) {
    nlohmann::ordered_json json{
        {"width", picture.width}, {"height", picture.height}, {"exposure", picture.exposure}, {"mapping", mapping}};
    if (!shown.ranges.empty()) json["ranges"] = shown.ranges;
    return print_json(json);
  }
  std::string scale =
      shown.mapping == LayerMapping::colour ? fmt::format("exposure {:.2f}", picture.exposure) : "as " + mapping;
  for (const auto& [low, high] : shown.ranges) scale += fmt::format(", from {:g} to {:g}", low, high);
  fmt::print("{}: {}x{}, {}\n", printable(output), picture.width, picture.height, scale);
}

void run(const TonemapArguments& arguments, const CLI::App& command, const Console& console) {
  std::vector<std::filesystem::path> inputs{arguments.input};
  if (const auto& backdrop = arguments.view.backdrop; backdrop && backdrop->image)
    inputs.emplace_back(backdrop->image->name);
  for (const std::string& output : arguments.outputs) require_output("-o", output, {".png", ".jpg", ".jpeg"}, inputs);
  const ImageLayer layer = read_layer(arguments.input, arguments.layer);
  LayerView view = arguments.view;
  if (!view.mapping)
    view.mapping = has_display_options(command) || view.backdrop ? LayerMapping::colour : default_mapping(layer);
  if (view.mapping == LayerMapping::colour) view.display = display_for(layer.image, command, view.display);
  const LayerPicture shown = show_layer(layer, view);
  for (const std::string& output : arguments.outputs) write_picture(shown.picture, output);
  print(shown, join(arguments.outputs, ", "), console);
}

}  // namespace

void add_tonemap(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<TonemapArguments>();
  CLI::App& command =
      add_command(program, console, "tonemap", "Show an EXR or PFM image, or any of its layers, as a PNG or JPEG");
  command.add_option("image", arguments->input, "The EXR or PFM file to read")->required();
  add_outputs(command, arguments->outputs, "A .png or .jpg file to write")->required();
  command.add_option("--layer", arguments->layer, "EXR layer, part or channel to show (default: the main one)");
  LayerView& view = arguments->view;
  add_display_options(command, view.display);
  add_backdrop_option(command, view.backdrop);
  add_names(
      command, "--as", mapping_names(), [&view](LayerMapping mapping) { view.mapping = mapping; },
      "How values become colours (default: by the layer's name)");
  add_parts(command, "--range", view.range, "LOW,HIGH", ',',
            "The ends of the scale, under --as depth, linear or log (default: the layer's own)");
  add_crop(command, view.crop, "Show only this window, measured from the top left of the frame");
  add_count(command, "--zoom", view.zoom, "Make each pixel a square of this side (default 1)");
  command.callback([arguments, &command, &console] { run(*arguments, command, console); });
}

}  // namespace warpath::cli
