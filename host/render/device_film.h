// A film's sums in one device's memory, and developing them there.
#pragma once

#include <warpath/picture.h>
#include <warpath/settings.h>

#include "host/backend/device.h"
#include "host/compile/compiled_scene.h"
#include "host/render/film_bands.h"

namespace warpath {

struct LearnedGuide;

// The views are those of one Film. The caller keeps the record of which jobs the sums hold.
class DeviceFilm {
 public:
  DeviceFilm(Device& device, std::span<const Settings> views, const CompiledScene& scene);

  // The device memory that such a film takes.
  static std::uint64_t bytes(std::span<const Settings> views);

  // Everything but the scene.
  const RenderView& render_view() const { return view_; }

  void set_guide(std::shared_ptr<const LearnedGuide> guide);

  void clear();

  // Takes the sums of a checkpoint of this film's one view.
  void load(const Image& image);

  // The root of the estimated relMSE. Every pixel must hold exactly that even number of samples.
  double noise(std::uint64_t samples) const;

  // A checksum of the sums of R, G and B.
  std::uint64_t checksum() const;

  // Copies the sums of some rows of a view.
  void read(std::size_t view, Band& band) const;

  // `blank` has the view's size and provenance, but no channels.
  Image develop(std::size_t view, Image blank, bool keep_sums) const;

  // `jobs` are those that the view holds.
  Picture quantise(std::size_t view, std::span<const JobRange> jobs, float exposure, const Display& display) const;

  // Queues `task` for `count` views from `first`, which hold `jobs`. Several must hold the same samples in every pixel.
  void develop_frames(std::size_t first, std::size_t count, std::span<const JobRange> jobs, FrameTask task) const;

 private:
  std::uint64_t words() const { return film_planes * view_.film.plane_size(); }
  std::uint32_t view_pixels() const { return view_.width * view_.height; }

  // Runs `task` on as many rows as fit the staging buffer, then calls `download(first pixel, pixels)`, and so on.
  void develop_rows(std::size_t view, std::span<const JobRange> jobs, DevelopTask task,
                    const std::function<void(std::size_t, std::size_t)>& download) const;

  Device& device_;
  std::vector<std::string> channels_;
  RenderView view_;
  Allocation sums_, staging_, filter_, records_;
  std::vector<Allocation> motions_;
  std::shared_ptr<const LearnedGuide> guide_;
};

}  // namespace warpath
