#include "host/cli/dataset_options.h"

#include "host/cli/command.h"
#include "host/cli/device_options.h"
#include "host/cli/options.h"
#include "host/cli/time_options.h"
#include "host/cli/tuning_options.h"

namespace warpath::cli {
namespace {

void start_from(const DatasetRequest& preset, DatasetArguments& arguments) {
  arguments.own = preset;
  arguments.shared.settings = preset.settings;
  arguments.shared.staging.no_culling = preset.staging.no_culling;
}

template <typename Target>
void add_interval(CLI::App& command, const std::string& name, Target& target, const std::string& description) {
  const auto read = [&target, name](const std::string& text) {
    const std::vector<std::string> parts = split(text, ':');
    Interval interval{};
    if (parts.size() > 2 || text.find(',') != std::string::npos || !read_number(trimmed(parts.front()), interval[0]) ||
        !read_number(trimmed(parts.back()), interval[1])) {
      throw CLI::ValidationError(name,
                                 fmt::format("cannot read \"{}\"; give one number, or a range such as 30:40.5", text));
    }
    target = interval;
  };
  command.add_option_function<std::string>(name, read, description)->type_name("A[:B]");
}

void add_view_options(CLI::App& command, DatasetArguments& arguments) {
  DatasetViews& views = arguments.own.views;
  command.option_defaults()->group("Views");
  add_count(command, "--views", views.count, "Views of each asset (default 24)");
  add_choice<ViewPattern>(command, "--pattern", views.pattern, "How they are spread (default hammersley)");
  add_interval(command, "--elevation", views.elevation, "In degrees (default -90:90); a ring lies half way");
  add_interval(command, "--radius", views.radius,
               "Distance from the centre (default: the least that shows any asset whole)");
  add_interval(command, "--fov", views.fov, "Vertical field of view, in degrees (default 40)");
  CLI::Option* poses = command
                           .add_option_function<std::string>(
                               "--poses", [&views](const std::string& path) { views.poses = path; },
                               "Take the views of a transforms.json or a COLMAP text model")
                           ->type_name("FILE");
  for (const char* other : {"--views", "--pattern", "--elevation", "--radius", "--fov"}) poses->excludes(other);
  add_names(
      command, "--world-up", Names<bool>{{"y", false}, {"z", true}},
      [&arguments](bool z) { arguments.own.z_up_world = z; },
      "Up axis of poses, lights, meshes and layers (default y; the presets have Blender's z)")
      ->excludes("--preset");
}

void add_asset_options(CLI::App& command, DatasetArguments& arguments) {
  command.option_defaults()->group("Assets");
  add_load_options(command, arguments.shared.load);
  add_model_options(command, arguments.shared.staging);
  command.add_flag("--keep-lights", arguments.own.keep_lights, "Keep each file's own lights");
  command.add_flag("--clay", arguments.own.clay, "Make every surface matte grey");
}

void read_background(const std::string& text, DatasetArguments& arguments) {
  arguments.shared.settings.transparent = text != "sky";
  if (text == "sky") return;
  const std::vector<std::string> parts = split(text == "white" ? "1,1,1" : text == "black" ? "0,0,0" : text, ',');
  Float3 colour{};
  for (std::size_t i = 0; i < 3; ++i) {
    if (parts.size() == 3 && read_number(trimmed(parts[i]), colour.at(i))) continue;
    throw CLI::ValidationError("--background", fmt::format("cannot read \"{}\" as white, black, sky or R,G,B", text));
  }
  arguments.own.background = colour;
}

void add_output_options(CLI::App& command, DatasetArguments& arguments) {
  DatasetRequest& own = arguments.own;
  command.option_defaults()->group("Outputs");
  const auto add_format = [&own, is_first = std::make_shared<bool>(true)](DatasetFormat format) {
    if (std::exchange(*is_first, false)) own.formats.clear();
    own.formats.insert(format);
  };
  add_names(command, "--format", names_of(DatasetFormat{}), add_format,
            "Files of each view, separated by commas (default png)")
      ->delimiter(',')
      ->take_all();
  add_display_options(command, own.display);
  command
      .add_option_function<std::string>(
          "--background", [&arguments](const std::string& text) { read_background(text, arguments); },
          "Behind the asset: an sRGB colour from 0 to 1, or the sky (default: transparent)")
      ->type_name("white|black|sky|R,G,B");
  command.add_flag("--denoise", own.denoise, "Denoise each view, on the CPU");
  command.add_flag("--save-mesh,!--no-save-mesh", own.save_mesh, "Write the normalised mesh as mesh.ply");
  command.add_flag("--boxes", own.boxes, "Write each instance's 2D and 3D box for each view, as JSON");
  command.add_flag("--colmap", own.colmap, "Write the cameras as a COLMAP text model too");
  add_count(command, "--webdataset", own.assets_per_tar,
            "Pack the assets into WebDataset tar files, this many in each");
}

void add_run_options(CLI::App& command, DatasetArguments& arguments) {
  DatasetRequest& own = arguments.own;
  command.option_defaults()->group("Long runs");
  add_parts(command, "--shard", arguments.shard, "I/N", '/', "Take part I of N of the assets, counted from 0");
  command.add_option("--timeout", own.timeout, "Seconds that reading one asset may take (default 120)")->type_name("S");
  command
      .add_option_function<std::string>(
          "--parser-memory",
          [&own](const std::string& text) { own.parser_memory = read_bytes("--parser-memory", text); },
          "Memory that reading one asset may take (default 8GiB)")
      ->type_name("BYTES");
  add_count(command, "--parsers", own.parsers,
            "Assets read at once for each device (default: half its threads, up to 8)");
}

}  // namespace

void add_dataset_options(CLI::App& command, DatasetArguments& arguments) {
  start_from({}, arguments);
  command.add_option("-o,--output", arguments.output, "Output folder; a second run into it does what is left")
      ->type_name("DIR")
      ->required();
  // CLI11 applies options in the order of their definition.
  add_names(
      command, "--preset", Names<DatasetRequest (*)()>{{"trellis", trellis_preset}, {"zero123", zero123_preset}},
      [&arguments](auto* preset) { start_from(preset(), arguments); },
      "That project's layout, cameras and lights; other options change them");
  add_view_options(command, arguments);
  add_asset_options(command, arguments);
  add_film_options(command, arguments.shared);
  add_gbuffer_option(command, arguments.shared.settings);
  add_light_options(command, arguments.shared);
  command.add_flag("--random-env-rotate", arguments.own.random_sky_rotation, "Turn the sky at random for each asset");
  add_time_options(command, arguments.shared, &arguments.own.frames);
  add_output_options(command, arguments);
  add_run_options(command, arguments);
  add_device_options(command, arguments.own.device, DeviceCount::several);
  add_tuning_options(command, arguments.own.tuning);

  for (const auto& [name, description] : std::initializer_list<std::pair<const char*, const char*>>{
           {"--size", "Image size in pixels (default 512x512)"},
           {"--spp", "Samples per pixel (default 64)"},
           {"--aov", "Means over each pixel's samples, as .npy files; separated by commas"},
           {"--gbuffer", "Exact layers from the ray through each pixel's centre, as .npy files; separated by commas"},
           {"--transparent", "Hide the sky from the camera, as is the default"},
           {"--transparent-glass", "Let the background show through smooth glass"},
           {"--env", "Sky: a map, a folder of maps to draw from, a constant radiance or a preset (default neutral)"},
           {"--exposure", "Exposure of PNG and JPEG files, in stops (default 0)"},
           {"--tonemap", "Tone mapping of PNG and JPEG files (default linear)"}}) {
    command.get_option(name)->description(description);
  }
  command.get_option("--exposure")->type_name("X");
}

DatasetRequest DatasetArguments::request(const CLI::App& command) const {
  DatasetRequest whole = own;
  whole.output = output;
  whole.samples = shared.samples.value_or(own.samples);
  whole.settings = shared.settings;
  whole.lighting = shared.lighting;
  whole.load = shared.load;
  whole.staging = shared.staging;
  if (command.count("--env") == 0) whole.staging.sky_radiance = own.staging.sky_radiance;
  whole.staging.lights.insert(whole.staging.lights.begin(), own.staging.lights.begin(), own.staging.lights.end());
  if (shard) std::tie(whole.shard, whole.shards) = std::pair((*shard)[0], (*shard)[1]);
  return whole;
}

}  // namespace warpath::cli
