// From a scene's file to image files: all that `warpath render` does once it has read its options.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <warpath/choices.h>
#include <warpath/context.h>
#include <warpath/outputs.h>
#include <warpath/stage.h>

namespace warpath {

// What a pbrt or Mitsuba scene sets, and a request cannot leave empty.
enum class FileSetting { samples, filter, max_bounces, aperture, single_scatter, transparent };

struct SceneRequest {
  std::filesystem::path file;
  Staging staging;
  Tour tour;
  Lighting lighting;
  Settings settings;
  bool strict = false;  // a warning that is known before rendering becomes an error
  LoadOptions load;

  // A pbrt or Mitsuba scene fills in whatever the request leaves empty or at its default, except for these.
  std::set<FileSetting> pinned;
};

struct StagedScene {
  Scene scene;
  Lighting lighting;
  Settings settings;  // those of the first view
  std::vector<std::string> notes;
  std::vector<TourView> views;
  bool is_unlit = false;  // all the model's materials are, as in a scan

  std::optional<std::uint64_t> file_samples;  // of a pbrt or Mitsuba scene
};

// load_scene_file(), then stage(). A time above 0, a shutter or frames read the first clip, unless another is named.
// A shadow catcher or transparent glass turns Settings::transparent on.
StagedScene load_staged(const SceneRequest& request);

// It also adds the model, the files that it names, and the sky to `files_read`, so that no output need replace one.
StagedScene load_staged(const SceneRequest& request, std::vector<std::filesystem::path>& files_read);

// How the PNG of a wholly unlit model, such as a scan, is shown if no display setting is given.
inline constexpr Display unlit_display{0, ToneMap::linear};
inline constexpr const char* unlit_note =
    "the model is unlit, so the PNG keeps its colours: `Display::exposure` 0 `Display::tone_map` linear";

// One view that has been written. Views that shared launches share their rays and times evenly.
struct ViewResult {
  std::size_t number = 0;  // as in TourView
  std::vector<std::string> outputs;
  Rendering rendering;  // its image has no channels
  std::size_t views_in_batch = 1;

  std::optional<float> exposure;  // of the PNGs
  double mean_radiance = 0;       // these two only under RenderRequest::measure
  std::string pixel_hash;

  double develop_seconds = 0;
  double write_seconds = 0;

  Camera camera;
  std::optional<double> time;  // if the scene is animated
};

// In a team, every rank makes the same request, and only rank 0 reads checkpoints and writes files. Callbacks run on
// the calling thread.
struct RenderRequest {
  SceneRequest scene;

  // As for ImageOutputs. Under a tour, each view's names are numbered.
  std::vector<std::string> outputs;
  Display display;
  bool denoise = false;

  // Of each view. Its `resume`, `on_checkpoint`, `on_doubling` and `on_warning` are replaced. Under Tour::frames, its
  // shard is a share of the frames, each with all its samples.
  Plan plan;

  // Continue from the first EXR output, if it exists. Tour::frames without a full EXR skips the frames that exist.
  bool resume = false;

  // Records the error against this image in a CSV and an SVG file beside the first output.
  std::optional<std::filesystem::path> reference;

  // A saved profile fills in what `plan.tuning` and `pinned` leave open. `pinned` can hold a default against it.
  bool use_profile = true;
  std::optional<std::filesystem::path> profile;  // else the default file, if it exists
  Choices pinned;

  bool measure = true;  // without it, a view that only goes to PNGs is never copied to the host as floats

  std::function<void(const std::string&)> on_warning, on_note;
  std::function<void(const ViewResult&)> on_view;  // in order, once the view's files are written

  // Under the default `display`, the PNG of a wholly unlit model gets exposure 0 and no tone mapping.
  bool keep_unlit_colors = true;

  OutputOptions output_options;  // a backdrop implies Settings::transparent
};

struct RenderResult {
  std::vector<ViewResult> views;  // empty on ranks other than 0
  bool is_tour = false;
  bool cancelled = false;

  std::uint64_t triangles = 0;
  std::optional<std::filesystem::path> profile;  // if one was used
  std::vector<std::string> warnings, notes;

  // Each from the start of the call.
  double load_seconds = 0;
  double ready_seconds = 0;  // until the first launch
  double total_seconds = 0;
};

// Views of one size are traced in the same launches, and files are encoded and written while later views are traced.
//
// A file is replaced only by a whole one. A cancelled render writes what it has, with its sums, unless that would
// replace an existing picture by less than one sample a pixel.
RenderResult render_to_files(Context& context, const RenderRequest& request);

}  // namespace warpath
