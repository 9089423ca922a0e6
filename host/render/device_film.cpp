#include "host/render/device_film.h"

#include <nvtx3/nvtx3.hpp>

#include <warpath/error.h>

#include "bvh/build/large_array.h"
#include "host/backend/develop_task.h"
#include "host/backend/device_vector.h"
#include "host/backend/frame_task.h"
#include "host/compile/filter_table.h"
#include "host/compile/stages.h"
#include "host/image/job_ranges.h"
#include "host/image/planes.h"
#include "host/render/frame_setup.h"
#include "host/render/guiding/pilot.h"
#include "host/render/motion/view_motion.h"

namespace warpath {
namespace {

// About this many pixels are developed at a time, so that a large film needs little more memory than its sums.
constexpr std::uint32_t staging_pixels = 1U << 20;

RenderView render_view_of(std::span<const Settings> views) {
  RenderView view = render_view_of(views.front());
  view.film.pixels *= static_cast<std::uint32_t>(views.size());
  view.clips = std::ranges::any_of(views, has_clipping_planes);
  return view;
}

std::uint32_t staging_rows(const RenderView& view) {
  return std::min(std::max(staging_pixels / view.width / band_rows, 1U) * band_rows, view.height);
}

std::uint64_t staging_bytes(const RenderView& view) {
  return sizeof(float) * (view.film.channels + variance_names.size()) * view.width * staging_rows(view);
}

// A pixel's sample counts change only at the ranks where a range of jobs begins or ends. Returns those in rising order,
// with 0 and `pixels`.
std::vector<std::uint32_t> count_boundaries(std::span<const JobRange> jobs, std::uint32_t pixels) {
  std::set<std::uint32_t> ranks{0, pixels};
  for (const JobRange& range : jobs) {
    for (const std::uint64_t job : {range.begin, range.end}) ranks.insert(static_cast<std::uint32_t>(job % pixels));
  }
  return {ranks.begin(), ranks.end()};
}

// Calls `run` with `task` set to each range of ranks whose pixels hold the same samples.
template <typename Task, typename Run>
void for_each_count(std::span<const JobRange> jobs, Task& task, const Run& run) {
  const std::vector<std::uint32_t> boundaries = count_boundaries(jobs, task.pixels());
  for (std::size_t at = 1; at < boundaries.size(); ++at) {
    task.first_rank = boundaries[at - 1];
    task.end_rank = boundaries[at];
    const auto [even, odd] = count_halves(jobs, task.pixels(), task.first_rank);
    task.counts = {static_cast<double>(even), static_cast<double>(odd)};
    run();
  }
}

}  // namespace

DeviceFilm::DeviceFilm(Device& device, std::span<const Settings> views, const CompiledScene& scene)
    : device_(device),
      channels_(channels_of(views.front())),
      view_(render_view_of(views)),
      sums_(device.allocate(words() * sizeof(std::uint64_t))),
      staging_(device.allocate(staging_bytes(view_))),
      filter_(copy_to(device, filter_table(views.front().filter))) {
  std::vector<ViewRecord> records;
  records.reserve(views.size());
  for (const Settings& view : views)
    records.push_back(view_record_of(view, static_cast<const float*>(filter_.get()), scene));
  records_ = copy_to(device, records);
  view_.views = static_cast<const ViewRecord*>(records_.get());
  view_.motions =
      upload_view_motions(device, views, static_cast<const float*>(filter_.get()), scene.geometry.origin, motions_);
  view_.film.scene_origin = to_vec3(scene.geometry.origin);
  view_.film.words = static_cast<std::uint64_t*>(sums_.get());
}

std::uint64_t DeviceFilm::bytes(std::span<const Settings> views) {
  const RenderView view = render_view_of(views);
  return film_planes * view.film.plane_size() * sizeof(std::uint64_t) + staging_bytes(view) +
         filter_table(views.front().filter).size() * sizeof(float) + views.size() * sizeof(ViewRecord);
}

void DeviceFilm::set_guide(std::shared_ptr<const LearnedGuide> guide) {
  guide_ = std::move(guide);
  view_.guide = guide_->guide;
}

void DeviceFilm::clear() { device_.clear(sums_.get(), words() * sizeof(std::uint64_t)); }

void DeviceFilm::load(const Image& image) {
  if (image.sums->channels != channels_ || image.sums->words.size() != words())
    throw Error(
        "the checkpoint's sums do not match its settings, so it is damaged; start again without `Plan::resume`");
  device_.copy(sums_.get(), image.sums->words.data(), words() * sizeof(std::uint64_t));
}

double DeviceFilm::noise(std::uint64_t samples) const {
  return noise_of(device_.sum({view_.film, FilmSummary::Kind::noise, static_cast<std::uint32_t>(samples / 2)}),
                  view_.film.pixels);
}

std::uint64_t DeviceFilm::checksum() const { return device_.sum({view_.film, FilmSummary::Kind::checksum, 0}); }

void DeviceFilm::read(std::size_t view, Band& band) const {
  const std::size_t count = band.words.size() / film_planes;
  const std::uint64_t* first = view_.film.words + (view * view_.height + band.top) * view_.width * channels_.size();
  for (std::size_t plane = 0; plane < film_planes; ++plane)
    device_.copy(&band.words[plane * count], first + plane * view_.film.plane_size(), count * sizeof(std::uint64_t));
}

void DeviceFilm::develop_rows(std::size_t view, std::span<const JobRange> jobs, DevelopTask task,
                              const std::function<void(std::size_t, std::size_t)>& download) const {
  const nvtx3::scoped_range range("develop");
  task.film = view_.film;
  task.width = view_.width;
  for (std::uint32_t top = 0; top < view_.height; top += task.rows) {
    const std::uint32_t first = top * view_.width;
    task.first_pixel = static_cast<std::uint32_t>(view) * view_pixels() + first;
    task.rows = std::min(staging_rows(view_), view_.height - top);
    for_each_count(jobs_of_pixels(jobs, view_pixels(), first, task.pixels()), task, [&] { device_.develop(task); });
    download(first, task.pixels());
  }
}

void DeviceFilm::develop_frames(std::size_t first, std::size_t count, std::span<const JobRange> jobs,
                                FrameTask task) const {
  const nvtx3::scoped_range range("develop");
  task.film = view_.film;
  task.first_pixel = static_cast<std::uint32_t>(first) * view_pixels();
  task.width = view_.width;
  task.rows = static_cast<std::uint32_t>(count) * view_.height;
  for_each_count(jobs, task, [&] { device_.develop_frames(task); });
}

Image DeviceFilm::develop(std::size_t view, Image blank, bool keep_sums) const {
  Image image = std::move(blank);
  for (const std::string& name : channels_) image.channels.push_back({name});
  for (const char* name : variance_names) image.channels.push_back({name});
  for_each_index(image.channels.size(),
                 [&](std::size_t at) { bvh::resize_large(image.channels[at].values, view_pixels()); });

  auto* const planes = static_cast<float*>(staging_.get());
  develop_rows(view, image.provenance->jobs, {.planes = planes}, [&](std::size_t first, std::size_t pixels) {
    for (std::size_t at = 0; at < image.channels.size(); ++at)
      device_.copy(&image.channels[at].values[first], planes + at * pixels, pixels * sizeof(float));
  });
  if (keep_sums) {
    Band all{0, view_.height};
    bvh::resize_large(all.words, film_planes * view_pixels() * channels_.size());
    read(view, all);
    image.sums = {channels_, std::move(all.words)};
  }
  return image;
}

Picture DeviceFilm::quantise(std::size_t view, std::span<const JobRange> jobs, float exposure,
                             const Display& display) const {
  const bool has_alpha = view_.film.alpha != no_layer;
  const std::size_t stride = has_alpha ? 4 : 3;
  Picture picture{view_.width, view_.height, has_alpha, std::vector<std::uint8_t>(view_pixels() * stride), exposure};
  const DevelopTask task{.texels = static_cast<std::uint8_t*>(staging_.get()),
                         .display = DisplayTransform::of(exposure, display)};
  develop_rows(view, jobs, task, [&](std::size_t first, std::size_t pixels) {
    device_.copy(&picture.texels[first * stride], task.texels, pixels * stride);
  });
  return picture;
}

}  // namespace warpath
