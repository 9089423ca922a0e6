#include "host/render/exposure.h"

#include <warpath/error.h>

#include "host/compile/filter_table.h"
#include "host/image/job_ranges.h"
#include "host/render/frame_setup.h"
#include "host/system/stopwatch.h"
#include "megakernel/path/noise.h"

namespace warpath {

Exposure::Exposure(Rig rig, const Settings& settings, Image blank)
    : rig_(rig),
      blank_(std::move(blank)),
      channels_(channels_of(settings)),
      filter_(filter_table(settings.filter)),
      view_(render_view_of(settings)),
      film_(rig.device.allocate(film_words() * sizeof(std::uint64_t))),
      counters_(rig.device.allocate(sizeof(Counters))) {
  if (!filter_.empty()) device_filter_ = rig.device.upload(std::as_bytes(std::span(filter_)));
  view_.scene = rig.scene;
  view_.film.words = static_cast<std::uint64_t*>(film_.get());
  view_.counters = static_cast<Counters*>(counters_.get());
  view_.camera.filter = static_cast<const float*>(device_filter_.get());
}

void Exposure::load(const Image& image) {
  if (image.sums->channels != channels_ || image.sums->words.size() != film_words()) {
    throw Error("the checkpoint's sums are not those of its settings, so it is damaged; start again without --resume");
  }
  rig_.device.copy(film_.get(), image.sums->words.data(), film_words() * sizeof(std::uint64_t));
  blank_.provenance->jobs = image.provenance->jobs;
  blank_.provenance->render_seconds = image.provenance->render_seconds;
}

Slice Exposure::trace(JobRange jobs, std::optional<double> seconds) {
  Device& device = rig_.device;
  const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(jobs.end - jobs.begin, JobSlice::max_jobs));
  const Launch launch{view_, JobSlice::of(jobs.begin, count, blank_.width, blank_.height), rig_.tuning,
                      seconds ? static_cast<std::uint32_t>(*seconds * device.ticks_per_second()) : Launch::no_deadline};
  Slice slice{};
  const Stopwatch stopwatch;
  device.copy(counters_.get(), &slice.counters, sizeof(Counters));
  device.launch(rig_.kernel, launch);
  device.copy(&slice.counters, counters_.get(), sizeof(Counters));
  slice.seconds = stopwatch.seconds();
  slice.jobs = min(slice.counters.next_job, count);

  Provenance& provenance = *blank_.provenance;
  provenance.jobs = unite(provenance.jobs, std::array{JobRange{jobs.begin, jobs.begin + slice.jobs}});
  provenance.render_seconds += slice.seconds;
  return slice;
}

void Exposure::warm_up(std::uint64_t jobs) {
  const Provenance before = *blank_.provenance;
  trace({0, jobs}, std::nullopt);
  blank_.provenance = before;
  rig_.device.clear(film_.get(), film_words() * sizeof(std::uint64_t));
}

double Exposure::noise(std::uint64_t samples) const {
  const std::uint64_t sum = rig_.device.sum_noise(view_.film, static_cast<std::uint32_t>(samples / 2));
  return std::sqrt(static_cast<double>(sum) * noise_unit / (3.0 * static_cast<double>(pixels())));
}

Image Exposure::develop(bool keep_sums) const {
  Image image = blank_;
  image.sums = {channels_, std::vector<std::uint64_t>(film_words())};
  rig_.device.copy(image.sums->words.data(), film_.get(), film_words() * sizeof(std::uint64_t));
  warpath::develop(image);
  if (!keep_sums) image.sums.reset();
  return image;
}

}  // namespace warpath
