#include <memory>

#include <nlohmann/json.hpp>

#include <warpath/export.h>
#include <warpath/render.h>

#include "host/cli/command.h"
#include "host/cli/device_options.h"
#include "host/cli/options.h"
#include "host/cli/scene_options.h"
#include "host/cli/tuning_options.h"

namespace warpath::cli {
namespace {

struct ExportArguments {
  SceneArguments scene;
  Peer peer = Peer::mitsuba;
  std::string folder;
  // These are ignored. They are accepted so that a `render` command line can be exported unchanged.
  DeviceChoice device;
  Tuning tuning;
};

void run(const ExportArguments& arguments, const Console& console) {
  const std::filesystem::path folder = arguments.folder;
  const StagedScene staged = load_staged(arguments.scene, {folder / "scene.xml", folder / "scene.pbrt"});
  const std::uint64_t samples = arguments.scene.samples.value_or(staged.file_samples.value_or(*Plan().samples));
  const Exported exported =
      export_scene(staged.scene, staged.lighting, staged.settings, samples, arguments.peer, folder);
  std::vector<std::string> warnings = staged.scene.warnings;
  for (const std::string& warning : exported.warnings) print_warning(warnings.emplace_back(warning));
  if (console.json) {
    print_json({{"file", exported.file.string()}, {"warnings", warnings}, {"notes", staged.notes}});
  } else {
    fmt::print("{}\n", printable(exported.file.string()));
  }
}

}  // namespace

void add_export(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<ExportArguments>();
  CLI::App& command = add_command(program, console, "export", "Write a scene for Mitsuba 3 or pbrt-v4");
  const Names<Peer> peers{{"mitsuba", Peer::mitsuba}, {"pbrt", Peer::pbrt}};
  add_names(
      command, "--to", peers, [&target = arguments->peer](Peer peer) { target = peer; }, "The renderer to export for")
      ->required();
  const std::string first_group = command.option_defaults()->get_group();
  add_scene_options(command, arguments->scene);
  command.add_option("folder", arguments->folder, "Output folder for scene.xml or scene.pbrt, meshes and textures")
      ->required()
      ->group(first_group);
  add_device_options(command, arguments->device, DeviceCount::several);
  add_tuning_options(command, arguments->tuning);
  for (const char* name :
       {"-o,--output", "--exposure", "--tonemap", "--time-limit", "--noise-target", "--checkpoint-every", "--shard",
        "--reference", "--profile", "--gbuffer", "--white-balance", "--backdrop"}) {
    command.add_option(name)->group("");
  }
  for (const char* name : {"--resume", "--benchmark", "--mpi", "--denoise", "--half"})
    command.add_flag(name)->group("");
  command.callback([arguments, &console] { run(*arguments, console); });
}

}  // namespace warpath::cli
