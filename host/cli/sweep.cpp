#include <cerrno>
#include <memory>

#include <unistd.h>

#include <warpath/error.h>
#include <warpath/profile.h>
#include <warpath/sweep.h>
#include <warpath/version.h>

#include "host/cli/command.h"
#include "host/cli/device_options.h"
#include "host/cli/options.h"
#include "host/cli/output_name.h"
#include "host/cli/replay.h"
#include "host/cli/scene_options.h"
#include "host/cli/signals.h"
#include "host/system/files.h"
#include "host/system/stopwatch.h"

namespace warpath::cli {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::array<std::uint32_t, 2> gpu_size{1280, 720};
constexpr std::array<std::uint32_t, 2> cpu_size{320, 180};

struct SweepArguments {
  SceneArguments scene;
  std::vector<CLI::Option*> picture_options;
  Words outputs;
  DeviceChoice device;
  SweepPlan plan;
  bool classic = false;
  std::optional<std::string> save;  // empty for the default file
};

Words replay_words(const SweepArguments& arguments, const Settings& settings, std::optional<int> gpu) {
  const std::string scene = arguments.scene.file;
  Words words{program_invocation_name, "render", scene.starts_with('-') ? "./" + scene : scene, "-o", "replay.exr"};
  for (const CLI::Option* option : arguments.picture_options) {
    if (option->get_name() != "--size" && option->get_name() != "--spp") repeat_option(*option, words);
  }
  words.insert(words.end(), {"--device", gpu ? fmt::format("cuda:{}", *gpu) : "cpu"});
  if (arguments.device.exact) words.emplace_back("--exact");
  if (const Specialize mode = arguments.plan.specialize; mode != Specialize::automatic) {
    words.insert(words.end(), {"--specialize", name_of(mode)});
  }
  words.insert(words.end(), {"--size", fmt::format("{}x{}", settings.width, settings.height)});
  return words;
}

// Returns the profile to save to, if any.
std::optional<fs::path> check_outputs(const SweepArguments& arguments) {
  std::optional<fs::path> profile(arguments.save);
  if (profile && profile->empty()) profile = default_profile_file();
  if (arguments.save && !profile) throw Error("--save: neither XDG_CONFIG_HOME nor HOME is set; name a file");
  if (profile) require_savable(*profile);
  for (const std::string& output : arguments.outputs) {
    require_output("-o", output, {".csv", ".json", ".html", ".svg"},
                   {arguments.scene.file, arguments.scene.staging.sky_file.value_or("")});
    if (profile && fs::weakly_canonical(fs::absolute(output)) == fs::weakly_canonical(fs::absolute(*profile)))
      throw Error(fmt::format("-o {}: this is also the profile of --save; choose another name", output));
  }
  return profile;
}

void write_outputs(const Sweep& sweep, const Words& outputs) {
  const std::map<std::string, std::string (*)(const Sweep&)> writers{
      {".csv", sweep_csv}, {".json", sweep_json}, {".html", sweep_html}, {".svg", sweep_svg}};
  for (const std::string& output : outputs) replace_file(output, writers.at(lowercase_extension(output))(sweep));
}

// Shows progress and rewrites the outputs: about once a second, but never for more than a tenth of the time.
class Reporter {
 public:
  Reporter(const Words& outputs, bool quiet) : outputs_(outputs), quiet_(quiet) {}
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  ~Reporter() {
    if (on_terminal_ && !quiet_) std::fputs("\r\033[K", stderr);
  }

  void update(const Sweep& sweep) {
    defer_signals();
    if (sweep.seconds < next_update_) return;
    const Stopwatch writing;
    write_outputs(sweep, outputs_);
    next_update_ = sweep.seconds + std::max(1.0, 10 * writing.seconds());

    const SweepPoint* best = fastest(sweep);
    if (quiet_ || best == nullptr || (!on_terminal_ && sweep.seconds < next_line_)) return;
    next_line_ = sweep.seconds + seconds_between_lines;
    const std::string line =
        fmt::format("{:.0f} s, {} points, the best at {:.4g} Msamples/s", sweep.seconds,
                    std::ranges::count_if(sweep.points, &SweepPoint::measured), best->msamples_per_s);
    std::fputs((on_terminal_ ? "\r" + line + "\033[K" : line + "\n").c_str(), stderr);
  }

 private:
  static constexpr double seconds_between_lines = 10;

  const Words& outputs_;
  bool quiet_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  double next_update_ = 0;
  double next_line_ = seconds_between_lines;
};

Sweep sweep_with_progress(Testbed& testbed, SweepPlan plan, const Words& outputs, bool quiet) {
  Reporter reporter(outputs, quiet);
  plan.on_progress = [&](const Sweep& sweep) { reporter.update(sweep); };
  plan.cancelled = [] { return caught_signal() != 0; };
  return run_sweep(testbed, plan);
}

void print_sweep(const Sweep& sweep, bool json) {
  if (json) return fmt::print("{}", sweep_json(sweep));
  for (const std::string& line : sweep_table(sweep)) fmt::print("{}\n", printable(line));
  fmt::print("\n");
  for (const std::string& line : findings_of(sweep)) fmt::print("{}\n", printable(line));
  if (const SweepPoint* best = fastest(sweep)) fmt::print("Replay the best: {}\n", printable(command_of(sweep, *best)));
}

void run(SweepArguments& arguments, Console& console) {
  catch_signals();
  SweepPlan& plan = arguments.plan;
  plan.samples = arguments.scene.samples;
  plan.scene = arguments.scene.file;
  if (arguments.classic) plan.axes[Axis::classic] = {1};
  // One count of threads is the device's option, as in `render`.
  if (const auto threads = plan.axes.find(Axis::threads); threads != plan.axes.end() && threads->second.size() == 1) {
    arguments.device.threads = plan.axes.extract(threads).mapped().front();
  }
  // Likewise, one value of --specialize holds for the whole sweep, which may then still be a guided search.
  if (const auto modes = plan.axes.find(Axis::specialize); modes != plan.axes.end() && modes->second.size() == 1) {
    plan.specialize = static_cast<Specialize>(plan.axes.extract(modes).mapped().front());
  }
  validate(plan);
  const std::optional<fs::path> profile = check_outputs(arguments);

  const std::optional<int> gpu = gpu_for(arguments.device);
  auto& size = arguments.scene.staging.size;
  if (!size && !arguments.scene.settings.crop) size = gpu ? gpu_size : cpu_size;
  StagedScene staged = load_staged(arguments.scene, {arguments.outputs.begin(), arguments.outputs.end()});
  plan.command = replay_words(arguments, staged.settings, gpu);
  Renderer renderer(std::exchange(staged.scene, {}), std::exchange(staged.lighting, {}), arguments.device);
  if (!renderer.fallback_reason().empty()) print_note("sweeping the CPU: " + renderer.fallback_reason());

  const Sweep sweep =
      sweep_with_progress(*open_testbed(renderer, staged.settings, gpu), plan, arguments.outputs, console.quiet);
  for (const std::string& note : sweep.notes) print_note(note);
  print_sweep(sweep, console.json);
  write_outputs(sweep, arguments.outputs);
  if (const std::string fault = fault_of(sweep); !fault.empty()) throw Error(fault, Error::Kind::system);
  if (sweep.ending == Sweep::Ending::cancelled) {
    console.exit_status = signal_status_base + caught_signal();
    if (profile) print_note("interrupted, so no profile was saved");
  } else if (profile) {
    const std::string kernel = renderer.resolve(staged.settings, {.specialize = Specialize::off}).kernel;
    const ProfileKey key{sweep.machine.device, build_name(), kernel, arguments.device.exact};
    // Other options can make `auto` take another scheduler, which these thresholds would not suit.
    Choices choices = fastest(sweep)->choices;
    choices[Axis::scheduler] = static_cast<int>(fastest(sweep)->launch.scheduler);
    save_profile(*profile, {key, choices});
    print_note("saved the best point to " + profile->string());
  }
}

void add_axes(CLI::App& command, SweepArguments& arguments) {
  command.remove_option(command.get_option("--threads"));
  command.option_defaults()->group("Axes (each takes A,B,C or FROM:TO:STEP; with no axis, the search is guided)");
  for (const Axis axis : all_axes()) {
    if (axis == Axis::classic) continue;
    const auto read = [&arguments, axis](const Words& words) {
      arguments.plan.axes[axis] = read_values(axis, join(words));
    };
    Words names;
    for (const auto& entry : value_names(axis)) names.push_back(entry.first);
    command.add_option_function<Words>("--" + name_of(axis), read, help_of(axis))
        ->type_name(names.empty() ? "N" : join(names, "|"))
        ->allow_extra_args(false);
  }
  command.add_flag("--classic", arguments.classic, "Trace as in Aila and Laine 2009, in every point but the default");
}

}  // namespace

void add_sweep(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<SweepArguments>();
  CLI::App& command = add_command(program, console, "sweep", "Find the fastest launch for a scene, and show why");
  add_outputs(command, arguments->outputs, "A .csv, .json, .html or .svg report to write");
  const auto read_save = [arguments](const CLI::results_t& words) {
    arguments->save = words.empty() ? "" : words.back();
    return true;
  };
  command
      .add_option("--save", read_save,
                  "Save the best point as a profile for `render` (default ~/.config/warpath/profile.json)")
      ->type_name("FILE")
      ->expected(0, 1);
  command
      .add_option("--time-limit", arguments->plan.time_limit,
                  "Time limit in seconds (default for a guided search: 35, or 10 on the CPU)")
      ->type_name("S");
  // A sweep always works this way, but takes them so that a line of `render` can be pasted.
  command.add_flag("--benchmark")->group("");
  command.add_option("--profile")->check(CLI::IsMember({"none"}))->group("");

  const std::size_t own_options = command.get_options().size();
  add_scene_options(command, arguments->scene);
  const std::vector<CLI::Option*> options = command.get_options();
  arguments->picture_options.assign(options.begin() + static_cast<std::ptrdiff_t>(own_options), options.end());
  command.get_option("--size")->description("Image size in pixels (default 1280x720, or 320x180 on the CPU)");
  command.get_option("--spp")->description(
      "Samples per pixel in each trial (default: enough for 25 ms, or 100 ms on the CPU)");

  add_device_options(command, arguments->device);
  add_axes(command, *arguments);
  command.callback([arguments, &console] { run(*arguments, console); });
}

}  // namespace warpath::cli
