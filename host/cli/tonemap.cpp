#include <memory>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "host/cli/command.h"
#include "host/cli/output_name.h"
#include "host/system/inputs.h"

namespace warpath::cli {
namespace {

struct Arguments {
  std::string input;
  std::string output;
  std::string layer;
  Display display;
};

void run(const Arguments& arguments, const CLI::App& command, const Console& console) {
  require_extension("-o", arguments.output, {".png"});
  require_not_input("-o", arguments.output, {arguments.input});
  const Image image = read_colour(arguments.input, arguments.layer);
  const float exposure = write_png(image, arguments.output, display_for(image, command, arguments.display));
  if (console.json) {
    print_json({{"width", image.width}, {"height", image.height}, {"exposure", exposure}});
  } else {
    fmt::print("{}: {}x{}, exposure {:.2f}\n", printable(arguments.output), image.width, image.height, exposure);
  }
}

}  // namespace

void add_tonemap(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = add_command(program, console, "tonemap", "Tone-map an EXR or PFM image to PNG");
  command.add_option("image", arguments->input, "The EXR or PFM file to read")->required();
  command.add_option("-o,--output", arguments->output, "The PNG file to write")->type_name("FILE.png")->required();
  command.add_option("--layer", arguments->layer, "EXR layer or part to show (default: the main one)");
  add_display_options(command, arguments->display);
  command.callback([arguments, &command, &console] { run(*arguments, command, console); });
}

}  // namespace warpath::cli
