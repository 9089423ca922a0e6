#include "host/cli/time_options.h"

#include "host/cli/options.h"

namespace warpath::cli {
namespace {

FrameRange read_frames(const std::string& text) {
  if (text == "all") return {};
  const std::size_t colon = text.find_first_of(":,");  // a config file's array arrives with a comma
  const auto read = [&](const std::string& part) {
    const std::string digits = without_leading_zeros(trimmed(part));
    std::uint32_t frame = 0;
    if (!digits.empty() && read_number(digits, frame)) return frame;
    throw CLI::ValidationError("--frames", fmt::format("cannot read \"{}\"; give a range such as 0:47, or all", text));
  };
  const std::uint32_t first = read(text.substr(0, colon));
  if (colon == std::string::npos) return {first, first};
  return {first, colon + 1 == text.size() ? std::nullopt : std::optional(read(text.substr(colon + 1)))};
}

}  // namespace

void add_time_options(CLI::App& command, SceneRequest& scene, std::optional<FrameRange>* frames) {
  const auto read_a_clip = [&load = scene.load](const std::string&) { load.animation = load.animation.value_or(""); };
  command.option_defaults()->group("Animation");
  command.add_option("--animation", scene.load.animation, "Use this clip of the file (default: the first)")
      ->type_name("NAME|INDEX");
  CLI::Option* time =
      command
          .add_option("--time", scene.settings.time,
                      "Pose the scene at this many seconds (default: the rest pose, or 0 with other options of time)")
          ->type_name("T")
          ->each(read_a_clip);
  if (frames != nullptr) {
    command
        .add_option_function<std::string>(
            "--frames", [frames](const std::string& text) { *frames = read_frames(text); },
            "Render frames A to B, both included; frame n shows the time n / fps, and A: goes to the clip's end")
        ->type_name("A:B|all")
        ->each(read_a_clip)
        ->excludes(time);
  }
  command.add_option("--fps", scene.settings.fps, "Frames a second, of a sequence and of the flow (default 24)")
      ->type_name("N");
  command
      .add_option("--shutter", scene.settings.shutter,
                  "Blur motion: the shutter is open for this many seconds from the frame's time (default 0)")
      ->type_name("S")
      ->each(read_a_clip);
}

}  // namespace warpath::cli
