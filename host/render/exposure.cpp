#include "host/render/exposure.h"

#include <warpath/error.h>

#include "host/backend/run_slice.h"
#include "host/compile/filter_table.h"
#include "host/image/job_ranges.h"
#include "host/render/frame_setup.h"
#include "host/system/stopwatch.h"

namespace warpath {

Exposure::Exposure(Device& device, const Rig& rig, const Settings& settings, Image blank)
    : device_(device),
      blank_(std::move(blank)),
      channels_(channels_of(settings)),
      filter_(filter_table(settings.filter)),
      view_(render_view_of(settings)),
      film_(device.allocate(film_words() * sizeof(std::uint64_t))),
      counters_(device.allocate(sizeof(Counters))) {
  if (!filter_.empty()) device_filter_ = device.upload(std::as_bytes(std::span(filter_)));
  set_rig(rig);
  view_.film.words = static_cast<std::uint64_t*>(film_.get());
  const ViewRecord record = view_record_of(settings, static_cast<const float*>(device_filter_.get()));
  record_ = device.allocate(sizeof record);
  device.copy(record_.get(), &record, sizeof record);
  view_.views = static_cast<const ViewRecord*>(record_.get());
}

std::uint64_t Exposure::bytes(const Settings& settings) {
  return film_planes * render_view_of(settings).film.plane_size() * sizeof(std::uint64_t) + sizeof(Counters) +
         sizeof(ViewRecord) + filter_table(settings.filter).size() * sizeof(float);
}

void Exposure::set_rig(const Rig& rig) {
  if (const std::uint64_t bytes = rig.kernel.scratch_bytes(rig.paths); bytes > wave_bytes_) {
    wave_bytes_ = 0;
    wave_.reset();
    wave_ = device_.allocate(bytes);
    wave_bytes_ = bytes;
  }
  rig_ = rig;
  view_.scene = rig.scene;
}

void Exposure::start_again(const Rig& rig) {
  set_rig(rig);
  device_.clear(film_.get(), film_words() * sizeof(std::uint64_t));
  blank_.provenance->jobs.clear();
  blank_.provenance->render_seconds = 0;
}

void Exposure::load(const Image& image) {
  if (image.sums->channels != channels_ || image.sums->words.size() != film_words()) {
    throw Error(
        "the checkpoint's sums are not those of its settings, so it is damaged; start again without `Plan::resume`");
  }
  device_.copy(film_.get(), image.sums->words.data(), film_words() * sizeof(std::uint64_t));
}

Slice Exposure::launch(JobRange jobs, std::optional<double> seconds) {
  const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(jobs.end - jobs.begin, JobSlice::max_jobs));
  const Launch launch{.render = view_,
                      .tuning = rig_.tuning,
                      .storage = {static_cast<PathRow*>(wave_.get()), rig_.paths},
                      .counters = static_cast<Counters*>(counters_.get())};
  const Stopwatch stopwatch;
  const Counters counters =
      run_slice(device_, rig_.kernel, launch,
                {JobSlice::of({.pixels = view_.film.pixels}, jobs.begin, count, blank_.width, blank_.height), seconds});
  return {counters.next_job, counters, stopwatch.seconds()};
}

Slice Exposure::trace(JobRange jobs, std::optional<double> seconds) {
  const Slice slice = launch(jobs, seconds);
  Provenance& provenance = *blank_.provenance;
  provenance.jobs = unite(provenance.jobs, std::array{JobRange{jobs.begin, jobs.begin + slice.jobs}});
  provenance.render_seconds += slice.seconds;
  return slice;
}

void Exposure::warm_up(std::uint64_t jobs) {
  trace({0, jobs}, std::nullopt);
  start_again(rig_);
}

double Exposure::noise(std::uint64_t samples) const {
  return noise_of(device_.sum({view_.film, FilmSummary::Kind::noise, static_cast<std::uint32_t>(samples / 2)}),
                  pixels());
}

std::uint64_t Exposure::checksum() const { return device_.sum({view_.film, FilmSummary::Kind::checksum, 0}); }

void Exposure::read(Band& band) const {
  const std::size_t count = band.words.size() / film_planes;
  const std::uint64_t* first = view_.film.words + std::uint64_t{band.top} * blank_.width * channels_.size();
  for (std::size_t plane = 0; plane < film_planes; ++plane) {
    device_.copy(&band.words[plane * count], first + plane * view_.film.plane_size(), count * sizeof(std::uint64_t));
  }
}

Image Exposure::develop(bool keep_sums) const {
  return develop_bands(blank_, channels_, keep_sums, [this](Band& band) { read(band); });
}

}  // namespace warpath
