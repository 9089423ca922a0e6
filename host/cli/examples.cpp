#include "host/cli/examples.h"

#include <fmt/format.h>

#include "host/cli/text.h"

namespace warpath::cli {
namespace {

struct Example {
  const char* command;
  const char* purpose;
  const char* arguments;
};

// The program's own --help shows each command's first example.
constexpr Example examples[] = {
    {"render", "Frame, light and render any model", "model.glb -o model.png"},
    {"render", "Choose the sky and the view", "model.glb --env sky.exr --eye 0,1,4 --target 0,1,0 -o a.exr"},
    {"render", "Render for ten minutes; run it again to continue",
     "model.glb --time-limit 600 --resume -o long.exr -o long.png"},
    {"render", "Render the first half of the samples, for `merge`", "model.glb --spp 4096 --shard 0/2 -o part0.exr"},
    {"view", "Find a camera in a browser, and copy the command that renders it", "model.glb"},
    {"view", "Take a free port, and start with a sky", "model.glb --port 0 --env sky.exr"},
    {"dataset", "Render 24 views of every model in a folder; run it again to continue", "models -o data"},
    {"dataset", "Add depth and normals, and pack tar files", "models -o rgbd --gbuffer depth,normal --webdataset 100"},
    {"dataset", "Write TRELLIS's layout, with fewer views", "models -o trellis --preset trellis --views 8"},
    {"sweep", "Find the fastest launch configuration, and save it for `render`", "model.glb -o sweep.html --save"},
    {"sweep", "Time only these configurations", "model.glb --bvh bvh2,bvh4 -o points.csv"},
    {"bench", "Time traversal on two layouts", "model.glb --bvh bvh2,bvh4"},
    {"compare", "Test whether two renders differ by more than noise", "after.exr before.exr --html report.html"},
    {"compare", "Compare against a tolerance instead", "after.exr before.exr --tolerance mean_ratio=0.1 --json"},
    {"compare", "Make a figure of insets, with their errors",
     "before.exr after.exr --reference reference.exr --label Before --label After --svg figure.svg"},
    {"merge", "Join two shards", "part0.exr part1.exr -o whole.exr -o whole.png"},
    {"tonemap", "Show a render at an exposure of one stop", "whole.exr --exposure 1 -o bright.png"},
    {"tonemap", "Enlarge a window of its variance", "whole.exr --layer variance --crop 4,4,8,8 --zoom 16 -o noise.png"},
    {"denoise", "Denoise a render that has --aov albedo,normal", "after.exr -o clean.exr -o clean.png"},
    {"plot", "Plot two renders that had --reference", "before.convergence.csv after.convergence.csv -o errors.svg"},
    {"export", "Write the same scene for Mitsuba", "model.glb --single-scatter --to mitsuba folder"},
    {"info", "See what was read and repaired", "model.glb"},
    {"info", "See how an image was made", "whole.exr --json"},
    {"devices", "See whether a GPU can be used", ""},
    {"completion", "Complete commands in bash", "bash > warpath.bash && source warpath.bash"},
};

}  // namespace

void add_examples(CLI::App& program) {
  std::string overview = "Examples:";
  for (CLI::App* command : program.get_subcommands({})) {
    std::string lines;
    for (const Example& example : examples) {
      if (example.command != command->get_name()) continue;
      const std::string line = trimmed(fmt::format("warpath {} {}", example.command, example.arguments));
      if (lines.empty()) overview += "\n  " + line;
      lines += fmt::format("\n  # {}\n  {}", example.purpose, line);
    }
    command->footer(trimmed(fmt::format("{}\n\nExamples:{}", command->get_footer(), lines)));
  }
  program.footer(overview + "\n\n`warpath COMMAND --help` lists a command's options, with more examples.");
  program.get_formatter()->enable_footer_formatting(false);
}

}  // namespace warpath::cli
