// From many models to training data: all that `warpath dataset` does once it has read its options.
//
// The calling process only hands out assets and keeps the manifest. Each device gets a worker process that renders, and
// each model is parsed in a process of its own, so no asset can end or stall the run.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <warpath/device.h>
#include <warpath/image.h>
#include <warpath/names.h>
#include <warpath/placement.h>
#include <warpath/stage.h>

namespace warpath {

// The least and the greatest value. Each view draws its own uniformly.
using Interval = std::array<double, 2>;

enum class ViewPattern {
  hammersley,        // evenly spread by area, with a random offset for each asset
  random,            // uniform by area
  ring,              // at equal steps of azimuth from +Z, half way between the two elevations
  hammersley_upper,  // as TRELLIS has it: three quarters of the views are in the upper half
  random_cube,       // as Zero-1-to-3 has it: the directions of uniform points in a cube
};

// Cameras that look at the centre of the normalised asset.
struct DatasetViews {
  static constexpr std::uint32_t max_count = Tour::max_frames;

  std::uint32_t count = 24;
  ViewPattern pattern = ViewPattern::hammersley;
  Interval elevation{-90, 90};     // degrees
  std::optional<Interval> radius;  // else the least from which any normalised asset is seen whole
  Interval fov{40, 40};            // degrees, vertical and whole

  std::optional<std::filesystem::path> poses;  // as for load_poses(), in place of all the above
};

enum class DatasetFormat {
  png,    // NNN.png: 8-bit sRGB with straight alpha
  png16,  // the same with 16 bits
  jpeg,   // NNN.jpg, over white unless there is a background
  npy,    // NNN.radiance.npy: [H,W,4] float32, linear and premultiplied
  exr,    // NNN.exr: the same as half floats
};

enum class DatasetLayout {
  standard,  // renders/NAME/
  trellis,   // renders/SHA256/, and rendered_0.csv
  zero123,   // NAME/ with a pose NNN.npy for each view, and valid_paths.json
};

inline Names<ViewPattern> names_of(ViewPattern) {
  return {{"hammersley", ViewPattern::hammersley},
          {"random", ViewPattern::random},
          {"ring", ViewPattern::ring},
          {"hammersley-upper", ViewPattern::hammersley_upper},
          {"random-cube", ViewPattern::random_cube}};
}

inline Names<DatasetFormat> names_of(DatasetFormat) {
  return {{"png", DatasetFormat::png},  {"png16", DatasetFormat::png16}, {"jpeg", DatasetFormat::jpeg},
          {"jpg", DatasetFormat::jpeg}, {"npy", DatasetFormat::npy},     {"exr", DatasetFormat::exr}};
}

inline Names<DatasetLayout> names_of(DatasetLayout) {
  return {
      {"standard", DatasetLayout::standard}, {"trellis", DatasetLayout::trellis}, {"zero123", DatasetLayout::zero123}};
}

struct DatasetRequest {
  // Models, folders that are searched at any depth, and .txt files with a path on each line.
  std::vector<std::filesystem::path> inputs;
  std::string list;  // more of them, a line each. A model that is missing here fails alone, as one in a .txt file does
  std::filesystem::path output;

  DatasetViews views;
  std::uint64_t samples = 64;

  // Its size and camera are not used, and its seed is the run's. Without `transparent`, the camera sees the sky.
  Settings settings{.transparent = true};

  // Only `size` (512x512 if absent), `z_up`, `no_culling`, `lights`, `fog` and the sky count. The neutral sky is the
  // default. If `sky_file` is a folder, each asset draws one of its maps, and a rotation.
  Staging staging;
  Lighting lighting;
  bool random_sky_rotation = false;  // each asset draws one, which is added to Lighting::sky_rotation
  bool random_top_light = false;     // each asset draws Zero-1-to-3's large area light

  LoadOptions load;  // without `confine`, an asset is confined to the folder that was given, or else to its own
  bool keep_lights = false;
  bool clay = false;  // every surface is Lambertian and 50% grey

  std::set<DatasetFormat> formats{DatasetFormat::png};
  Display display{.exposure = 0, .tone_map = ToneMap::linear};  // the exposure must be given
  std::optional<Float3> background;                             // sRGB from 0 to 1, behind the PNG and JPEG pictures
  bool denoise = false;
  bool save_mesh = false;
  bool colmap = false;
  DatasetLayout layout = DatasetLayout::standard;
  bool z_up_world = false;  // poses, lights, meshes and layers have +Z up, as in Blender

  // The members down to `program` change no pixel, and may differ from one run to the next.

  std::optional<std::uint32_t> assets_per_tar;  // packs finished assets into WebDataset shards of this many
  std::uint64_t shard = 0;                      // takes every shards-th asset, from this one on
  std::uint64_t shards = 1;
  DeviceChoice device;  // each of several devices takes whole assets; only `exact` must stay the same
  Tuning tuning;

  double timeout = 120;                                  // seconds to parse one asset
  std::uint64_t parser_memory = std::uint64_t{8} << 30;  // bytes to parse one asset
  std::optional<int> parsers;                            // at once, for each device; else half its threads, up to 8

  // Started for each worker. It is the warpath program of this same build, or one that calls run_dataset_worker().
  std::filesystem::path program = "warpath";

  // These two change what is written, so every run into one folder must have the same.
  std::optional<FrameRange> frames;  // each view is rendered in each frame of the asset's animation
  bool boxes = false;                // NNN.boxes.json: each instance's 2D and 3D box
};

// The layout, cameras and lighting of those projects' Blender scripts.
DatasetRequest trellis_preset();
DatasetRequest zero123_preset();

// A line of the manifest.
struct AssetResult {
  std::string asset;   // its path as found
  std::string source;  // the same as an absolute path without links
  std::string error;   // empty if it was rendered
  std::string output;  // its folder, relative to DatasetRequest::output

  std::string sha256;      // of the model's file
  std::string hash;        // of that and every other file that was read; the same if there is none
  std::uint64_t seed = 0;  // view i has this + i
  BoundingBox bounds;      // before normalising
  std::uint64_t triangles = 0;
  std::string sky;  // the name of the map that was drawn from a folder
  float sky_rotation = 0;

  std::uint32_t views = 0;
  std::vector<std::uint32_t> blank_views;    // nothing is seen
  std::vector<std::uint32_t> black_views;    // what is seen is black
  std::vector<std::uint32_t> clipped_views;  // the asset reaches the frame's edge
  std::vector<std::string> warnings;

  std::string device;
  double seconds = 0;        // of its parsing, compiling, tracing and writing, without the waits between
  double trace_seconds = 0;  // inside launches

  // By these a later run knows the asset, and whether its file has changed.
  std::string id, stamp;

  bool is_suspect() const { return !blank_views.empty() || !black_views.empty() || !clipped_views.empty(); }
};

// Counts of this shard's assets.
struct DatasetProgress {
  std::uint64_t assets = 0;
  std::uint64_t skipped = 0;  // an earlier run had finished them
  std::uint64_t rendered = 0;
  std::uint64_t failed = 0;
  std::uint64_t suspect = 0;  // among the rendered
  double seconds = 0;
  double trace_seconds = 0;  // added up over the devices
};

struct DatasetResult : DatasetProgress {
  bool cancelled = false;
  std::filesystem::path manifest, contact_sheet;  // of the runs that share a folder, the last to end writes the sheet
  std::vector<std::string> notes;
};

// All run on the calling thread.
struct DatasetCallbacks {
  std::function<void(const AssetResult&)> on_asset;
  std::function<void(const DatasetProgress&)> on_progress;  // several times a second
  std::function<void(const std::string&)> on_note;
  std::function<bool()> cancelled;

  // Rewrites an asset's error and warnings for the manifest, as rename_settings() does.
  std::function<std::string(std::string_view)> rename;
};

// Renders the assets that `output` does not yet hold, and tries those that failed again. An asset's folder appears
// whole or not at all. Throws if `output` was made with other settings, cannot be written, or no device can be used.
DatasetResult render_dataset(const DatasetRequest& request, const DatasetCallbacks& callbacks = {});

// Call this first in main() of DatasetRequest::program. If the arguments are a worker's, it never returns.
void run_dataset_worker(std::span<char* const> arguments);

}  // namespace warpath
