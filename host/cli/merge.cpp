#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <warpath/denoise.h>
#include <warpath/merge.h>
#include <warpath/outputs.h>

#include "host/cli/command.h"
#include "host/cli/options.h"
#include "host/system/files.h"
#include "host/system/inputs.h"

namespace warpath::cli {
namespace {

struct MergeArguments {
  std::vector<std::string> parts;
  std::vector<std::string> outputs;
  Display display;
  OutputOptions options;
  bool denoise = false;
};

// In samples per pixel. A bound is fractional if a render stopped in the middle of a sample.
nlohmann::ordered_json to_json(const std::vector<JobRange>& ranges, const Image& image) {
  const double pixels = static_cast<double>(image.width) * image.height;
  auto json = nlohmann::ordered_json::array();
  for (const JobRange& range : ranges) {
    json.push_back(
        {{"begin", static_cast<double>(range.begin) / pixels}, {"end", static_cast<double>(range.end) / pixels}});
  }
  return json;
}

void run(const MergeArguments& arguments, const CLI::App& command, const Console& console) {
  ImageOutputs outputs(arguments.outputs, arguments.display, arguments.options);
  outputs.require_writable();
  // An EXR may replace a part, since it holds all of that part's samples, unless it is of half floats.
  for (const std::string& file : arguments.outputs) {
    if (lowercase_extension(file) != ".exr" || arguments.options.half)
      require_not_input("-o", file, {arguments.parts.begin(), arguments.parts.end()});
  }
  std::optional<Denoiser> denoiser;
  if (arguments.denoise) denoiser.emplace();
  Merger merger;
  for (const std::string& file : arguments.parts) merger.add(read_image(file), file);
  Merged merged = std::move(merger).finish();
  const Image& image = merged.image;
  if (denoiser) denoiser->add_layer(merged.image);
  if (outputs.has_png())
    outputs = ImageOutputs(arguments.outputs, display_for(image, command, arguments.display), arguments.options);
  outputs.write(image);

  for (const std::string& warning : merged.warnings) print_warning(warning);
  if (console.json) {
    print_json({{"parts", arguments.parts.size()},
                {"samples_per_pixel", samples_per_pixel(image)},
                {"missing", to_json(merged.missing, image)},
                {"mean_radiance", mean_radiance(image)},
                {"pixel_hash", pixel_hash(image)},
                {"warnings", merged.warnings}});
  } else {
    fmt::print("{}: {:.10g} samples a pixel, pixel hash {}\n", printable(arguments.outputs[0]),
               samples_per_pixel(image), pixel_hash(image));
  }
}

}  // namespace

void add_merge(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<MergeArguments>();
  CLI::App& command = add_command(program, console, "merge", "Merge the shards of one render");
  command.add_option("parts", arguments->parts, "EXR shards or checkpoints, in any order")->required();
  add_outputs(command, arguments->outputs, "An .exr, .png or .jpg file to write")->required();
  add_display_options(command, arguments->display);
  add_file_options(command, arguments->options);
  command.add_flag("--denoise", arguments->denoise,
                   "Add a denoised layer; the parts must have been rendered with --aov albedo,normal");
  command.callback([arguments, &command, &console] { run(*arguments, command, console); });
}

}  // namespace warpath::cli
