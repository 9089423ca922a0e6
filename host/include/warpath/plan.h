// Which samples a render traces and when it stops, and what it reports.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <warpath/device.h>
#include <warpath/image.h>

namespace warpath {

struct Progress {
  std::uint64_t samples = 0;  // traced in this run
  std::uint64_t rays = 0;
  double seconds = 0;
  std::optional<double> fraction;  // of this run; absent if its end is not known
};

// Callbacks run on the calling thread, between launches.
// In a team every rank follows the same plan, any may cancel it, and only rank 0 needs `resume` and is given images.
struct Plan {
  static constexpr std::uint64_t max_samples = std::uint64_t{1} << 31;

  std::optional<std::uint64_t> samples = 256;  // for each pixel; absent for no end
  std::uint64_t shard = 0;                     // the samples from shard x samples / shards up to the next shard's
  std::uint64_t shards = 1;

  std::optional<double> time_limit;  // in seconds from the first launch

  // Stops once the estimated error, the root of the relMSE, is this low. It is estimated only after 16, 24, 32, 48, 64
  // and so on samples, so a render stops at the same place every time.
  std::optional<double> noise_target;

  // A checkpoint: only the samples that it lacks are traced. It must be of the same scene and settings, and must hold
  // sums unless it is complete.
  const Image* resume = nullptr;
  std::string resume_name = "the checkpoint";  // for messages

  // An image that is sharded, resumed, checkpointed, limited in time or cancelled holds its sums in any case.
  bool keep_sums = false;

  Tuning tuning;
  bool benchmark = false;  // waits for the specialised kernel, warms up, and launches slices of any duration

  std::function<void(const Progress&)> on_progress;  // before the first launch, and after each
  std::function<bool()> cancelled;

  std::optional<double> checkpoint_every;  // seconds
  std::function<void(const Image&)> on_checkpoint;
  std::function<void(const Image&)> on_doubling;  // after 1, 2, 4 and so on samples, unless the render ends there

  // Called with each warning that is known before the scene is uploaded. It may throw, to refuse the render.
  std::function<void(const std::string&)> on_warning;

  // Begins with one sample of every pixel, so that a stopped render is soon a whole picture. Without it, a short render
  // is faster and has the same bits, but a stop may leave some pixels with no samples.
  bool progressive = true;
};

enum class Ending { complete, time_limit, noise_target, cancelled };

// The counts are of all devices and ranks. The launch and the bytes are of this process's first device.
struct Rendering {
  Image image;  // has no channels on ranks other than 0
  Ending ending = Ending::complete;
  std::optional<double> noise;  // as last estimated for the noise target

  std::uint64_t samples = 0;  // traced in this run
  std::uint64_t rays = 0;     // camera, bounce and shadow rays
  std::uint64_t launches = 0;
  double longest_launch_seconds = 0;
  LaunchReport launch;

  double build_seconds = 0;  // compiling the scene and building its tree, where this run needed them
  double upload_seconds = 0;
  double render_seconds = 0;  // inside launches

  std::uint64_t geometry_bytes = 0;  // the tree, and what shading reads of triangles and vertices
  std::uint64_t peak_device_bytes = 0;
  std::vector<std::string> warnings;

  std::vector<std::uint64_t> samples_by_device;  // of this process
  std::vector<std::uint64_t> samples_by_rank;    // empty without a team

  // The first view's first sample that is guided; absent if none is. The pilot's time is not in `render_seconds`.
  std::optional<std::uint64_t> guided_from;
  double pilot_seconds = 0;
};

// Throws, naming the setting, unless the plan is valid.
void validate(const Plan& plan);

}  // namespace warpath
