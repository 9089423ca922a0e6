#include <algorithm>
#include <memory>
#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <warpath/viewer.h>

#include "host/cli/command.h"
#include "host/cli/device_options.h"
#include "host/cli/option_names.h"
#include "host/cli/options.h"
#include "host/cli/replay.h"
#include "host/cli/scene_options.h"
#include "host/cli/signals.h"
#include "host/cli/time_options.h"
#include "host/cli/tuning_options.h"
#include "host/system/shell_command.h"

namespace warpath::cli {
namespace {

struct ViewArguments {
  SceneArguments scene;
  Display display;
  bool denoise = false;
  DeviceChoice device;
  Tuning tuning;
  std::uint16_t port = ViewerRequest().port;
};

// What the command needs of the staged scene.
struct FirstView {
  std::uint32_t width = 0, height = 0;
  double aperture = 0;
  float sky_rotation = 0;
  std::vector<Camera> cameras;
  bool is_animated = false;
};

// A name that is a number hides the camera of that index.
std::string camera_word(const std::vector<Camera>& cameras, std::size_t index) {
  if (index >= cameras.size()) throw Error("there is no such camera");
  const std::string number = std::to_string(index);
  return std::ranges::count(cameras, number, &Camera::name) > 0 ? cameras[index].name : number;
}

// The options that the page has set, by name. They replace those of the same name.
std::map<std::string, std::string> options_of(const ViewerState& state, const FirstView& first) {
  std::map<std::string, std::string> options{{"--size", fmt::format("{}x{}", first.width, first.height)}};
  const auto set = [&](const char* name, auto value) { options[name] = fmt::format("{}", std::move(value)); };
  if (state.camera) set("--camera", camera_word(first.cameras, *state.camera));
  if (state.eye) {
    set("--eye", fmt::join(*state.eye, ","));
    set("--target", fmt::join(*state.target, ","));
    set("--up", fmt::join(*state.up, ","));
    set(state.fov ? "--fov" : "--orthographic", state.fov ? *state.fov : *state.orthographic_height);
  }
  if (state.aperture > 0 || first.aperture > 0) set("--aperture", state.aperture);
  if (state.aperture > 0) set("--focus-distance", state.focus_distance);
  if (!state.sky.empty()) set("--env", state.sky == "none" ? "0,0,0" : state.sky);
  if (state.sky_rotation != first.sky_rotation) set("--env-rotate", state.sky_rotation);
  if (first.is_animated) set("--time", state.time);
  if (state.layer) {
    set("--gbuffer", name_of(*state.layer));
  } else {
    if (state.exposure) set("--exposure", *state.exposure);
    set("--tonemap", name_of(state.tone_map));
  }
  return options;
}

std::string render_command(const CLI::App& command, const std::string& file, const FirstView& first,
                           const ViewerState& state) {
  const std::map<std::string, std::string> own = options_of(state, first);
  std::set<std::string> left_out{"--port", "--json", "--quiet", "--config"};
  left_out.insert({"--aperture", "--focus-distance", "--exposure", "--tonemap", "--denoise"});
  if (state.camera || state.eye)
    left_out.insert({"--camera", "--eye", "--target", "--up", "--fov", "--orthographic", "--orbit", "--zoom"});

  if (state.layer) left_out.insert("--white-balance");  // `render` refuses it without a PNG
  std::vector<std::string> words{"warpath", "render", file.starts_with('-') ? "./" + file : file};
  for (const CLI::Option* option : command.get_options()) {
    if (!left_out.contains(option->get_name()) && !own.contains(option->get_name())) repeat_option(*option, words);
  }
  for (const auto& [name, value] : own) words.insert(words.end(), {name, value});
  const std::string line = shell_command(words);
  if (!state.layer) return line + (state.denoise ? " --denoise -o view.png" : " -o view.png");
  return fmt::format("{} -o view.exr && warpath tonemap view.exr --layer {} -o view.png", line, name_of(*state.layer));
}

void run(const ViewArguments& arguments, const CLI::App& command, const Console& console) {
  catch_signals();
  Context context(arguments.device);
  FirstView first;
  ViewerRequest request{.scene = arguments.scene, .tuning = arguments.tuning, .port = arguments.port};
  request.samples = arguments.scene.samples.value_or(request.samples);
  if (has_display_options(command)) request.display = arguments.display;
  request.command_of = [&](const ViewerState& state) {
    return render_command(command, arguments.scene.file, first, state);
  };
  request.denoise = arguments.denoise;
  request.rename = with_option_names;
  request.on_load = [&](const StagedScene& staged) {
    first = {staged.settings.width,        staged.settings.height, staged.settings.aperture,
             staged.lighting.sky_rotation, staged.scene.cameras,   staged.scene.animation.has_value()};
    for (const std::string& warning : staged.scene.warnings) print_warning(warning);
    for (const std::string& note : staged.notes) print_note(note);
    if (!context.fallback_reason().empty()) print_note("rendering on the CPU: " + context.fallback_reason());
  };
  request.on_listening = [&](const std::string& url) {
    fmt::print("{}\n", console.json ? nlohmann::json{{"url", url}}.dump() : url);
    flush_results(console);
  };
  // There is nothing to save, so a signal ends the program at once.
  request.cancelled = [] { return false; };
  run_viewer(context, request);
}

}  // namespace

void add_view(CLI::App& program, Console& console) {
  const auto arguments = std::make_shared<ViewArguments>();
  CLI::App& command =
      add_command(program, console, "view", "Serve a page on which to move through a scene as it renders");
  add_count(command, "--port", arguments->port, "Port on the loopback address; 0 takes a free one (default 8642)");
  add_scene_options(command, arguments->scene);
  add_time_options(command, arguments->scene, nullptr);
  for (const char* name : {"--crop", "--aov"}) command.remove_option(command.get_option(name));
  command.get_option("--spp")->description("Samples per pixel at which a picture is finished (default 1024)");
  command.option_defaults()->group("Display");
  add_display_options(command, arguments->display);
  command.add_flag("--denoise", arguments->denoise, "Start with denoising on");
  add_device_options(command, arguments->device);
  add_tuning_options(command, arguments->tuning);
  command.callback([arguments, &command, &console] { run(*arguments, command, console); });
}

}  // namespace warpath::cli
