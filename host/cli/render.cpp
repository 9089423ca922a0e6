#include <memory>

#include "host/cli/device_options.h"
#include "host/cli/options.h"
#include "host/cli/render_run.h"
#include "host/cli/scene_options.h"
#include "host/cli/time_options.h"
#include "host/cli/tuning_options.h"

namespace warpath::cli {
namespace {

struct RenderArguments {
  SceneArguments scene;
  RenderRequest request;
  DeviceChoice device;
  std::optional<std::array<std::uint64_t, 2>> shard;
  std::optional<std::string> profile;
  bool mpi = false;
};

RenderRequest request_of(const RenderArguments& arguments, const CLI::App& command) {
  RenderRequest request = arguments.request;
  request.scene = arguments.scene;
  Plan& plan = request.plan;
  if (arguments.scene.samples || plan.time_limit || plan.noise_target) plan.samples = arguments.scene.samples;
  if (arguments.shard) std::tie(plan.shard, plan.shards) = std::pair((*arguments.shard)[0], (*arguments.shard)[1]);
  plan.keep_sums = arguments.shard && !request.scene.tour.frames;
  request.use_profile = arguments.profile != "none";
  request.profile = arguments.profile;
  request.keep_unlit_colors = !has_display_options(command);
  // An option that names its default must still win over a profile.
  if (command.count("--scheduler") > 0) request.pinned[Axis::scheduler] = static_cast<int>(plan.tuning.scheduler);
  if (command.count("--builder") > 0) request.pinned[Axis::builder] = static_cast<int>(plan.tuning.builder);
  return request;
}

void add_tour_options(CLI::App& command, Tour& tour) {
  command.option_defaults()->group("Many views (to OUT.0000.exr and so on, or with the number in place of #s in OUT)");
  const auto read = [&tour](const std::string& text) {
    tour.all_cameras = text == "all";
    if (!tour.all_cameras) tour.cameras = split(text, ',');
  };
  command.add_option_function<std::string>("--cameras", read, "Render these cameras of the file, by name or index")
      ->type_name("all|A,B");
  add_count(command, "--turntable", tour.turntable, "Render this many frames of one turn around the model");
  command
      .add_option_function<std::string>(
          "--poses", [&tour](const std::string& path) { tour.poses = path; },
          "Render the views of a transforms.json or a COLMAP text model; view i has the seed + i")
      ->type_name("FILE");
}

}  // namespace

void add_render(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<RenderArguments>();
  Plan& plan = arguments->request.plan;
  CLI::App& command = add_command(program, console, "render", "Render a scene to EXR, PNG or JPEG");
  add_outputs(command, arguments->request.outputs, "An .exr, .png or .jpg file to write")->required();
  add_display_options(command, arguments->request.display);
  add_file_options(command, arguments->request.output_options);
  command.add_flag("--denoise", arguments->request.denoise,
                   "Add a denoised layer to the EXR, and show it in a PNG or JPEG");
  add_scene_options(command, arguments->scene);
  add_gbuffer_option(command, arguments->scene.settings);
  add_tour_options(command, arguments->scene.tour);
  add_time_options(command, arguments->scene, &arguments->scene.tour.frames);

  command.option_defaults()->group("Long renders");
  command.add_option("--time-limit", plan.time_limit, "Stop after this many seconds of rendering")->type_name("S");
  command.add_option("--noise-target", plan.noise_target, "Stop at this estimated relative error, such as 0.02")
      ->type_name("X");
  command.add_option("--checkpoint-every", plan.checkpoint_every, "Write the outputs this often, in seconds")
      ->type_name("S");
  command.add_flag(
      "--resume", arguments->request.resume,
      "Continue from the first .exr output, if it exists; a sequence without one skips its finished frames");
  add_parts(
      command, "--shard", arguments->shard, "I/N", '/',
      "Render part I of N of the samples, counted from 0; `merge` joins the parts. With --frames, every Nth frame");
  command
      .add_option("--reference", arguments->request.reference,
                  "Record the error against this image in OUT.convergence.csv and .svg")
      ->type_name("FILE");

  add_device_options(command, arguments->device, DeviceCount::several);
  command.add_flag("--mpi", arguments->mpi, "Share the render among the ranks of mpirun or srun");
  add_tuning_options(command, plan.tuning);
  command
      .add_option("--profile", arguments->profile,
                  "Tuning profile from `sweep --save` (default: its usual file, if that exists)")
      ->type_name("FILE|none");
  command.add_flag("--benchmark", plan.benchmark, "Warm up first, and use launches of a fixed size");
  command.callback([arguments, &command, &console] {
    run_render(request_of(*arguments, command), arguments->device, arguments->mpi, console);
  });
}

}  // namespace warpath::cli
