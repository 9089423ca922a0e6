#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/denoise.h>
#include <warpath/outputs.h>

#include "host/cli/command.h"
#include "host/cli/options.h"

namespace warpath::cli {
namespace {

struct DenoiseArguments {
  std::string input;
  std::vector<std::string> outputs;
  DenoiseLayers layers;
  Display display;
  OutputOptions options;
  std::optional<int> threads;
};

void run(const DenoiseArguments& arguments, const CLI::App& command, const Console& console) {
  ImageOutputs outputs(arguments.outputs, arguments.display, arguments.options);
  outputs.require_writable({arguments.input});
  const Denoiser denoiser(arguments.threads);
  const NoisyImage noisy = read_noisy_image(arguments.input, arguments.layers);
  outputs.require_size(noisy.image.width, noisy.image.height);
  for (const std::string& warning : noisy.warnings) print_warning(warning);
  if (outputs.has_png())
    outputs = ImageOutputs(arguments.outputs, display_for(noisy.image, command, arguments.display), arguments.options);
  const std::optional<float> exposure = outputs.write(denoiser.denoise(noisy.image));

  if (console.json) {
    nlohmann::ordered_json json{{"width", noisy.image.width}, {"height", noisy.image.height}, {"guides", noisy.guides}};
    if (exposure) json["exposure"] = *exposure;
    json["warnings"] = noisy.warnings;
    print_json(json);
  } else {
    fmt::print("{}: {}x{}, guided by {}\n", printable(arguments.outputs[0]), noisy.image.width, noisy.image.height,
               noisy.guides.empty() ? "nothing" : printable(join(noisy.guides, " and ")));
  }
}

}  // namespace

void add_denoise(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<DenoiseArguments>();
  CLI::App& command = add_command(program, console, "denoise", "Denoise an image with Open Image Denoise");
  command.add_option("image", arguments->input, "The EXR or PFM file to read; best rendered with --aov albedo,normal")
      ->required();
  add_outputs(command, arguments->outputs, "An .exr, .png or .jpg file to write")->required();
  command.add_option("--layer", arguments->layers.colour, "EXR layer or part to denoise (default: the main one)");
  command.add_option("--albedo", arguments->layers.albedo, "Layer of the albedo guide (default Albedo)");
  command.add_option("--normal", arguments->layers.normal, "Layer of the normal guide (default N)");
  add_display_options(command, arguments->display);
  add_file_options(command, arguments->options);
  add_count(command, "--threads", arguments->threads, "Number of CPU threads (default: all)")
      ->check(CLI::Range(1, 4096));
  command.callback([arguments, &command, &console] { run(*arguments, command, console); });
}

}  // namespace warpath::cli
