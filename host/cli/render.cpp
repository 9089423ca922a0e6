#include <memory>

#include <warpath/error.h>
#include <warpath/profile.h>
#include <warpath/version.h>

#include "host/cli/command.h"
#include "host/cli/convergence_log.h"
#include "host/cli/launch_options.h"
#include "host/cli/options.h"
#include "host/cli/output_name.h"
#include "host/cli/progress_bar.h"
#include "host/cli/render_report.h"
#include "host/cli/scene_options.h"
#include "host/cli/signals.h"
#include "host/system/files.h"
#include "host/system/stopwatch.h"

namespace warpath::cli {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  SceneArguments scene;
  std::vector<std::string> outputs;
  Display display;
  DeviceChoice device;
  Plan plan;
  std::optional<std::array<std::uint64_t, 2>> shard;
  bool resume = false;
  std::optional<std::string> reference;
  std::optional<std::string> profile;
  Choices flags;  // the tuning that the user gave
};

bool is_exr(const std::string& output) { return require_extension("-o", output, {".exr", ".png"}) == ".exr"; }

void refuse_overwriting(const Arguments& arguments, const std::vector<fs::path>& inputs) {
  for (const std::string& output : arguments.outputs) {
    for (const fs::path& input : inputs) {
      std::error_code missing;
      if (!fs::equivalent(output, input, missing)) continue;
      throw Error(fmt::format("-o {}: this is also an input of the render; choose another name", output));
    }
  }
}

// Returns the first EXR, which is the checkpoint; empty if there is none.
std::string check_outputs(const Arguments& arguments) {
  std::string first_exr;
  for (const std::string& output : arguments.outputs) {
    if (is_exr(output) && first_exr.empty()) first_exr = output;
    require_writable(output);
  }
  refuse_overwriting(arguments, {arguments.reference.value_or(""), arguments.scene.staging.sky_file.value_or("")});
  const std::pair<const char*, bool> needs_exr[] = {{"--resume", arguments.resume},
                                                    {"--checkpoint-every", arguments.plan.checkpoint_every.has_value()},
                                                    {"--shard", arguments.shard.has_value()},
                                                    {"--aov", !arguments.scene.settings.layers.empty()}};
  for (const auto& [option, given] : needs_exr) {
    if (given && first_exr.empty()) throw Error(fmt::format("{} needs an EXR to write to; add -o NAME.exr", option));
  }
  return first_exr;
}

Plan plan_of(const Arguments& arguments) {
  Plan plan = arguments.plan;
  if (arguments.scene.samples || plan.time_limit || plan.noise_target) plan.samples = arguments.scene.samples;
  if (arguments.shard) std::tie(plan.shard, plan.shards) = std::pair((*arguments.shard)[0], (*arguments.shard)[1]);
  plan.keep_sums = arguments.resume || arguments.shard;
  validate(plan);
  return plan;
}

// EXRs come first, so that nothing else can stand between a render and its checkpoint.
void write_outputs(const Image& image, const Arguments& arguments) {
  for (const std::string& output : arguments.outputs) {
    if (is_exr(output)) write_exr(image, output);
  }
  for (const std::string& output : arguments.outputs) {
    if (!is_exr(output)) write_png(image, output, arguments.display);
  }
}

// Also those that name a default, since they too win over a profile.
Choices tuning_flags(const CLI::App& command, const Tuning& tuning) {
  Choices flags = choices_of(tuning);
  if (command.count("--scheduler") > 0) flags[Axis::scheduler] = static_cast<int>(tuning.scheduler);
  if (command.count("--builder") > 0) flags[Axis::builder] = static_cast<int>(tuning.builder);
  return flags;
}

Tuning tuning_with_profile(const Arguments& arguments, Renderer& renderer, const Settings& settings,
                           RenderSummary& summary) {
  const std::optional<fs::path> file = arguments.profile ? fs::path(*arguments.profile) : default_profile_file();
  std::error_code absent;
  if (arguments.profile ? arguments.profile == "none" : !file || !fs::exists(*file, absent))
    return arguments.plan.tuning;

  Choices flags = arguments.flags;
  const LaunchReport untuned = renderer.resolve(settings, {});
  if (arguments.device.threads && choices_of(untuned, false).contains(Axis::threads)) {
    flags[Axis::threads] = *arguments.device.threads;
  }
  const ProfileKey key{renderer.device_name(), build_name(), untuned.kernel, arguments.device.exact};
  const ProfileUse use = apply_profile(*file, arguments.profile.has_value(), key, flags,
                                       [&](const Tuning& tuning) { renderer.resolve(settings, tuning); });
  if (!use.note.empty()) print_note(summary.notes.emplace_back(use.note));
  if (use.used) summary.profile = file->string();
  return tuning_of(use.choices);
}

Rendering render_with_progress(Renderer& renderer, const Settings& settings, Plan& plan, bool quiet) {
  ProgressBar bar(quiet);
  plan.on_progress = [&](const Progress& progress) {
    defer_signals();
    bar.show(progress);
  };
  plan.cancelled = [] { return caught_signal() != 0; };
  return renderer.render(settings, plan);
}

void run(const Arguments& arguments, Console& console) {
  const Stopwatch total;
  catch_signals();
  Plan plan = plan_of(arguments);
  const std::string checkpoint_name = check_outputs(arguments);
  plan.on_checkpoint = [&](const Image& image) { write_outputs(image, arguments); };
  std::optional<Image> checkpoint;
  if (arguments.resume && fs::exists(checkpoint_name)) {
    plan.resume = &checkpoint.emplace(read_image(checkpoint_name));
    plan.resume_name = checkpoint_name;
  }

  StagedScene staged = load_staged(arguments.scene);
  refuse_overwriting(arguments, staged.scene.texture_files);
  RenderSummary summary{.load_seconds = total.seconds(),
                        .outputs = arguments.outputs,
                        .warnings = staged.scene.warnings,
                        .notes = staged.notes};
  std::optional<ConvergenceLog> convergence;
  if (arguments.reference) {
    convergence.emplace(*arguments.reference, arguments.outputs.front(), staged.settings, plan);
    if (const auto warning = convergence->warning()) print_warning(summary.warnings.emplace_back(*warning));
    plan.on_doubling = [&](const Image& image) { convergence->add(image); };
  }

  Renderer renderer(std::exchange(staged.scene, {}), std::exchange(staged.lighting, {}), arguments.device);
  if (!renderer.fallback_reason().empty()) {
    print_note(summary.notes.emplace_back("rendering on the CPU: " + renderer.fallback_reason()));
  }
  plan.tuning = tuning_with_profile(arguments, renderer, staged.settings, summary);
  const Rendering rendering = render_with_progress(renderer, staged.settings, plan, console.quiet);
  if (rendering.ending == Ending::cancelled) {
    console.exit_status = signal_status_base + caught_signal();
    const bool replaces =
        !checkpoint && std::ranges::any_of(arguments.outputs, [](const auto& file) { return fs::exists(file); });
    if (rendering.samples == 0 || (replaces && !plan.checkpoint_every && samples_per_pixel(rendering.image) < 1)) {
      return print_note("interrupted before there was a new picture, so no file was changed");
    }
  }

  const Stopwatch writing;
  write_outputs(rendering.image, arguments);
  if (convergence) convergence->add(rendering.image);
  if (rendering.ending == Ending::cancelled && !checkpoint_name.empty()) {
    print_note(
        summary.notes.emplace_back("interrupted; the same command with --resume goes on from " + checkpoint_name));
  }
  for (const std::string& warning : rendering.warnings) print_warning(summary.warnings.emplace_back(warning));
  summary.triangles = renderer.triangles();
  summary.write_seconds = writing.seconds();
  summary.total_seconds = total.seconds();
  print_report(rendering, summary, console.json);
}

void refuse_option(CLI::App& command, const std::string& name, const std::string& advice) {
  const auto refuse = [=](const std::string&) {
    throw Error(fmt::format("{} is not in this version; {}", name, advice));
  };
  command.add_flag(name)->group("")->each(refuse);
}

}  // namespace

void add_render(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<Arguments>();
  Plan& plan = arguments->plan;
  CLI::App& command = add_command(program, console, "render", "Render a scene to EXR or PNG");
  command.add_option("-o,--output", arguments->outputs, "An .exr or a .png; may be repeated")
      ->type_name("FILE")
      ->required()
      ->allow_extra_args(false);
  add_display_options(command, arguments->display);
  add_scene_options(command, arguments->scene);

  command.option_defaults()->group("Long renders");
  command.add_option("--time-limit", plan.time_limit, "Stop after this many seconds of rendering")->type_name("S");
  command.add_option("--noise-target", plan.noise_target, "Stop at this estimated relative error, such as 0.02")
      ->type_name("X");
  command.add_option("--checkpoint-every", plan.checkpoint_every, "Write the outputs this often, in seconds")
      ->type_name("S");
  command.add_flag("--resume", arguments->resume, "Go on from the first .exr output, if it exists");
  add_parts(command, "--shard", arguments->shard, "I/N", '/', "Render part I of N, from 0, for `merge`");
  command
      .add_option("--reference", arguments->reference,
                  "Record the error against this image in OUT.convergence.csv and .svg")
      ->type_name("FILE");

  add_device_options(command, arguments->device);
  add_tuning_options(command, plan.tuning);
  command.add_option("--profile", arguments->profile, "What `sweep --save` stored (its default file, if there is one)")
      ->type_name("FILE|none");
  command.add_flag("--benchmark", plan.benchmark, "Warm up, and launch fixed slices");
  refuse_option(command, "--mpi", "split the render with --shard, and join the parts with `warpath merge`");
  refuse_option(command, "--denoise", "write --aov albedo,normal for a separate denoiser");
  refuse_option(command, "--shading-warps", "every warp of these schedulers both traces and shades");
  command.callback([arguments, &command, &console] {
    arguments->flags = tuning_flags(command, arguments->plan.tuning);
    run(*arguments, console);
  });
}

}  // namespace warpath::cli
