#include "host/cli/scene_options.h"

#include <warpath/light_spec.h>

#include "host/cli/command.h"
#include "host/cli/fog_option.h"
#include "host/cli/options.h"
#include "host/system/inputs.h"

namespace warpath::cli {

void add_film_options(CLI::App& command, SceneArguments& arguments) {
  Settings& settings = arguments.settings;
  command.option_defaults()->group("Image");
  add_parts(command, "--size", arguments.staging.size, "WxH", 'x',
            "Image size in pixels (default 1280 on the long side)");
  add_crop(command, settings.crop, "Render only this window, measured from the top left");
  add_count(command, "--spp", arguments.samples,
            "Samples per pixel (default 256; unlimited with --time-limit or --noise-target)");
  add_count(command, "--seed", settings.seed, "Random seed (default 0)");
  add_count(command, "--max-bounces", settings.max_bounces,
            "Maximum number of scattering events on a path (default 1024)");
  add_choice<PixelFilter>(command, "--filter", settings.filter, "Pixel filter (default box)");
  command.add_option("--clamp", settings.clamp, "Clamp each sample's radiance to this value, which adds bias")
      ->type_name("X");
  add_count(command, "--shading-version", settings.shading_version,
            "1 shades as warpath 0.1 did, to finish its shards (default 2)");
  command.add_flag("--single-scatter", settings.single_scatter,
                   "Leave out multiple scattering between microfacets, as pbrt and Mitsuba do");
  add_names(
      command, "--aov", names_of(Layer{}), [&settings](Layer layer) { settings.layers.insert(layer); },
      "Extra EXR layers, separated by commas")
      ->delimiter(',')
      ->take_all();
  command.add_flag("--transparent", settings.transparent, "Hide the sky from the camera, and write alpha");
  command.add_flag("--transparent-glass", settings.transparent_glass,
                   "Let the background show through smooth glass; implies --transparent");

  Sampling& sampling = settings.sampling;
  command.option_defaults()->group("Sampling");
  add_choice<Guiding>(command, "--guiding", sampling.guiding,
                      "Learn where the light comes from (default auto: where that pays)");
  add_choice<Roulette>(command, "--roulette", sampling.roulette, "How paths are ended at random (default auto)");
  add_choice<Sequence>(command, "--sampler", sampling.sequence, "Random numbers (default sobol)");
  add_choice<Strategy>(command, "--strategy", sampling.strategy,
                       "Find light by light samples, BSDF samples or both (default mis)");
}

void add_gbuffer_option(CLI::App& command, Settings& settings) {
  add_names(
      command, "--gbuffer", names_of(GBufferLayer{}),
      [&settings](GBufferLayer layer) { settings.gbuffer.insert(layer); },
      "Exact EXR layers from the ray through each pixel's centre, separated by commas")
      ->group("Image")
      ->delimiter(',')
      ->take_all();
}

void add_model_options(CLI::App& command, Staging& staging) {
  add_names(
      command, "--up-axis", Names<bool>{{"y", false}, {"z", true}}, [&staging](bool z) { staging.z_up = z; },
      "The model's up axis (default y)");
  command.add_flag("--no-culling", staging.no_culling, "Show the back faces of single-sided glTF materials");
}

namespace {

void add_view_options(CLI::App& command, SceneArguments& arguments) {
  Staging& staging = arguments.staging;
  command.option_defaults()->group("View");
  command.add_option("--camera", staging.camera, "Use this camera of the file (default: the first)")
      ->type_name("NAME|INDEX");
  add_parts(command, "--eye", staging.eye, "X,Y,Z", ',', "Camera position");
  add_parts(command, "--target", staging.target, "X,Y,Z", ',', "Point that the camera looks at");
  add_parts(command, "--up", staging.up, "X,Y,Z", ',', "Camera's up direction (default 0,1,0)");
  command.add_option("--fov", staging.fov, "Vertical field of view")->type_name("DEG");
  command
      .add_option("--orthographic", staging.orthographic_height,
                  "Use an orthographic camera that sees this height, in scene units")
      ->type_name("H");
  command.add_option("--aperture", arguments.settings.aperture, "Radius of a thin lens, in scene units")
      ->type_name("R");
  command
      .add_option("--focus-distance", staging.focus_distance,
                  "Distance in focus (default: the target, or the surface at the image's centre)")
      ->type_name("D");
  add_parts(command, "--orbit", staging.orbit, "AZ,EL", ',',
            "Azimuth and elevation of the automatic view, in degrees; 0,0 looks from +Z");
  command.add_option("--zoom", staging.zoom, "Magnify the automatic view by this factor")->type_name("X");
  command.add_flag("--normalize", staging.normalize, "Centre the model and scale its longest side to 1");
  command.add_flag("--ground", staging.ground, "Add a grey floor under the model");
  add_parts(command, "--ground-color", staging.ground_color, "R,G,B", ',',
            "Add a floor of this linear colour (default 0.5,0.5,0.5)");
  command
      .add_option("--ground-roughness", staging.ground_roughness,
                  "Add a glossy floor, from 0 for polished to 1 (default: matte)")
      ->type_name("X");
  command.add_flag("--shadow-catcher", arguments.settings.shadow_catcher,
                   "Add a floor that shows only as shadow in alpha; implies --transparent");
  add_model_options(command, staging);
}

void read_sky(const std::string& text, Staging& staging) {
  if (text == "neutral" || text == "studio") {
    staging.sky_preset = text == "studio" ? SkyPreset::studio : SkyPreset::neutral;
    return;
  }
  std::vector<float> numbers;
  for (const std::string& part : split(text, ',')) {
    if (!read_number(trimmed(part), numbers.emplace_back())) {
      staging.sky_file = text;
      return;
    }
  }
  if (numbers.size() != 3) throw CLI::ValidationError("--env", fmt::format("cannot read \"{}\" as R,G,B", text));
  staging.sky_radiance = {numbers[0], numbers[1], numbers[2]};
}

}  // namespace

void add_light_options(CLI::App& command, SceneArguments& arguments) {
  Lighting& lighting = arguments.lighting;
  command.option_defaults()->group("Light");
  const auto read = [&arguments](const std::string& text) { read_sky(text, arguments.staging); };
  command
      .add_option_function<std::string>(
          "--env", read, "Sky: a latitude-longitude map, a constant radiance or a preset; 0,0,0 is no sky")
      ->type_name("FILE|R,G,B|neutral|studio");
  command.add_option("--env-scale", lighting.sky_scale, "Multiply the sky's radiance")->type_name("X");
  command.add_option("--env-rotate", lighting.sky_rotation, "Rotate the sky about +Y")->type_name("DEG");
  const auto read_lights = [&arguments](const std::vector<std::string>& specs) {
    for (const std::string& spec : specs) arguments.staging.lights.push_back(parse_light(spec));
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--light", read_lights,
          "Add a light that the camera does not see; may be repeated. For example point:position=4,6,1:intensity=80, "
          "spot:position=0,3,0:angle=40, sun:direction=0,-1,0:angle=0.5 or "
          "area:position=0,10,0:size=25x25:color=1,0.9,0.8")
      ->type_name("SPEC")
      ->allow_extra_args(false)
      ->take_all();
  command
      .add_option("--light-scale", lighting.light_scale,
                  "Multiply the intensity of all lights but the sky and emitting meshes")
      ->type_name("X");
  add_fog_option(command, arguments.staging);
}

void add_load_options(CLI::App& command, LoadOptions& options) {
  command
      .add_option_function<std::string>(
          "--confine", [&options](const std::string& folder) { options.confine = folder; },
          "Let the scene read no file outside this folder, also through links")
      ->type_name("DIR");
  command.add_option("--variant", options.variant, "Use this material variant of a glTF file")->type_name("NAME");
  add_count(command, "--max-texture-size", options.max_texture_size,
            "Halve textures until no side is longer than this");
}

void add_define_option(CLI::App& command, LoadOptions& options) {
  const auto read = [&options](const std::vector<std::string>& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t sign = pair.find('=');
      if (sign == 0 || sign == std::string::npos)
        throw CLI::ValidationError("-D", fmt::format("cannot read \"{}\" as NAME=VALUE", pair));
      options.defines[pair.substr(0, sign)] = pair.substr(sign + 1);
    }
  };
  command
      .add_option_function<std::vector<std::string>>("-D,--define", read,
                                                     "Set a $parameter of a Mitsuba scene; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false)
      ->take_all();
}

void add_scene_options(CLI::App& command, SceneArguments& arguments) {
  command
      .add_option("scene", arguments.file,
                  "Scene file: glTF, GLB, OBJ, PLY, FBX, DAE, STL, pbrt, Mitsuba XML and others")
      ->required();
  command.add_flag("--strict", arguments.strict, "Treat warnings that come before rendering as errors");
  add_load_options(command, arguments.load);
  add_define_option(command, arguments.load);
  add_film_options(command, arguments);
  add_view_options(command, arguments);
  add_light_options(command, arguments);
  // An option that names its default must still win over the scene's file.
  for (const auto& [name, setting] : {std::pair("--spp", FileSetting::samples),
                                      {"--filter", FileSetting::filter},
                                      {"--max-bounces", FileSetting::max_bounces},
                                      {"--aperture", FileSetting::aperture},
                                      {"--single-scatter", FileSetting::single_scatter},
                                      {"--transparent", FileSetting::transparent}}) {
    command.get_option(name)->each(
        [&pinned = arguments.pinned, setting](const std::string&) { pinned.insert(setting); });
  }
}

StagedScene load_staged(const SceneArguments& arguments, const std::vector<std::filesystem::path>& outputs) {
  std::vector<std::filesystem::path> files_read;
  StagedScene staged = warpath::load_staged(arguments, files_read);
  for (const std::filesystem::path& output : outputs) require_not_input("the output", output, files_read);
  for (const std::string& warning : staged.scene.warnings) print_warning(warning);
  for (const std::string& note : staged.notes) print_note(note);
  return staged;
}

}  // namespace warpath::cli
