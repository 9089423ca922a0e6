// One render in progress: its film on the device, and the jobs that the film holds.
#pragma once

#include <warpath/render.h>

#include "host/backend/device.h"
#include "host/render/film_bands.h"

namespace warpath {

// What launches are made of.
struct Rig {
  SceneView scene;
  ChosenKernel kernel;
  WarpTuning tuning;
  std::uint32_t paths = 0;  // of the wave
};

// What one slice of jobs has come to.
struct Slice {
  std::uint64_t jobs;
  Counters counters;
  double seconds;
};

class Exposure {
 public:
  // `blank` is an image with its size and provenance, but no channels.
  Exposure(Device& device, const Rig& rig, const Settings& settings, Image blank);

  // What one takes of its device's memory, beside its launches' scratch.
  static std::uint64_t bytes(const Settings& settings);

  // Empties the film.
  void start_again(const Rig& rig);

  // Takes the sums of `image`, which is of this same render. The caller keeps the record of its jobs.
  void load(const Image& image);

  // Traces jobs from the start of `jobs`, at least one, for about `seconds` at most.
  Slice trace(JobRange jobs, std::optional<double> seconds);

  // The same, for a caller that keeps the record of the jobs done.
  Slice launch(JobRange jobs, std::optional<double> seconds);

  // The same scene, with another tree.
  void set_scene(const SceneView& scene) { view_.scene = rig_.scene = scene; }

  // A launch that leaves nothing behind. The film must be empty.
  void warm_up(std::uint64_t jobs);

  // The root of the estimated relMSE. Every pixel must hold exactly that even number of samples.
  double noise(std::uint64_t samples) const;

  // Of the sums of R, G and B.
  std::uint64_t checksum() const;

  void read(Band& band) const;
  Image develop(bool keep_sums) const;

  std::uint64_t pixels() const { return view_.film.pixels; }
  bool on_gpu() const { return device_.is_gpu(); }

 private:
  std::uint64_t film_words() const { return film_planes * view_.film.plane_size(); }

  void set_rig(const Rig& rig);

  Device& device_;
  Rig rig_;
  Image blank_;
  std::vector<std::string> channels_;
  std::vector<float> filter_;
  RenderView view_;
  Allocation film_, counters_, device_filter_, record_, wave_;
  std::uint64_t wave_bytes_ = 0;
};

}  // namespace warpath
