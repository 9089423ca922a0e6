// A rendered image, the exact sums that it came from, and the record of how it was made.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpath {

// Jobs from `begin` up to but not including `end`. A job is one sample of one pixel, and jobs are ordered by sample:
// with P pixels, sample s is the jobs from s x P to (s + 1) x P.
struct JobRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  bool operator==(const JobRange&) const = default;
};

struct Provenance {
  std::string build;       // version and source hash of the program
  std::string device;      // such as "NVIDIA H100 80GB HBM3"
  std::string arithmetic;  // "exact", or "sm_90" and so on: images of one build and arithmetic have the same bits
  std::string launch;      // scheduler, layout and launch shape, for the reader
  std::uint64_t seed = 0;
  std::string scene_hash;
  std::map<std::string, std::string> settings;  // by option name, all that changes a sample except scene and seed
  std::uint64_t planned_samples = 0;            // samples a pixel of the whole render, over all shards; 0 if endless
  std::vector<JobRange> jobs;                   // those done: sorted, disjoint, and not adjacent
  double render_seconds = 0;                    // of launches and pilots, over all runs and parts
  std::array<float, 16> world_to_camera{};      // row-major, for column vectors; the camera looks along +Z, with +Y up
  bool is_unlit = false;  // the model is wholly unlit, so its colours are meant to be shown as they are
};

// Samples added up as integers, so that their order cannot matter. Even and odd samples are kept apart, in two
// halves. A half's sum is integer + fraction / 2^32, where `integer` is signed.
struct FilmSums {
  std::vector<std::string> channels;  // "R", "G", "B", then any further layers
  std::vector<std::uint64_t> words;   // indexed [half][0 fraction, 1 integer][pixel, by rows][channel]
};

struct Channel {
  std::string name;
  std::vector<float> values;  // rows from the top

  // Empty but for a channel of ids, which an EXR stores as integers. `values` holds the same, rounded above 2^24.
  std::vector<std::uint32_t> ids;
};

struct Image {
  std::uint32_t width = 0;  // of the pixels held
  std::uint32_t height = 0;
  std::int32_t left = 0;  // where they lie in the whole frame, under a crop window
  std::int32_t top = 0;
  std::uint32_t frame_width = 0;
  std::uint32_t frame_height = 0;

  std::vector<Channel> channels;
  std::optional<Provenance> provenance;  // absent from other programs' files
  std::optional<FilmSums> sums;          // present in images that can be resumed and merged
  std::uint32_t format_version = 0;      // of the warpath EXR that this was read from, or 0; never written

  // Null if there is none of that name.
  const Channel* find(std::string_view name) const;
};

// Fills `channels` from `sums` and `provenance->jobs`: each summed channel's mean over the pixel's own count of
// samples, and MeanVariance.R, .G and .B. A includes the shadow on a shadow catcher.
void develop(Image& image);

// Sixteen hexadecimal digits over the bits of R, G and B.
std::string pixel_hash(const Image& image);

// The mean over the pixels, or 0 if the image does not say.
double samples_per_pixel(const Image& image);

// Over the pixels and R, G and B.
double mean_radiance(const Image& image);

// Reads an EXR or a PFM, from any program. The result always has R, G and B.
Image read_image(const std::filesystem::path& file);

// Reads only R, G, B, A and MeanVariance, and the provenance. `layer` names the part or the channel prefix that holds
// the colour; if it is empty, the file's main picture is taken.
Image read_colour(const std::filesystem::path& file, const std::string& layer = {});

void write_exr(const Image& image, const std::filesystem::path& file);

// For compositing: colours, alpha, albedo and normals as half floats, and no variances or sums. Such a file cannot be
// resumed or merged. Depths, positions and ids keep their 32 bits.
void write_half_exr(const Image& image, const std::filesystem::path& file);

enum class ToneMap { neutral, aces, reinhard, linear, agx };

struct Display {
  std::optional<float> exposure;  // in stops; chosen from the image if absent
  ToneMap tone_map = ToneMap::neutral;
  std::optional<float> white_balance;  // light of this temperature, from 2000 to 25000 kelvin, is shown as white

  bool operator==(const Display&) const = default;
};

// Writes 8-bit sRGB, with alpha if the image has a channel A. Returns the exposure used.
float write_png(const Image& image, const std::filesystem::path& file, const Display& display = {});

}  // namespace warpath
