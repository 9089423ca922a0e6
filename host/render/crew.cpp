#include "host/render/crew.h"

#include "host/distribute/messages.h"
#include "host/image/job_ranges.h"
#include "host/render/frame_setup.h"
#include "host/system/at_once.h"

namespace warpath {
namespace {

Effort effort_of(const Slice& slice) {
  const Counters& counters = slice.counters;
  return {slice.jobs, counters.rays, counters.faults.lost, counters.faults.capped, 1, slice.seconds};
}

}  // namespace

Rig rig_of(const ChosenLaunch& launch, const ResidentScene& scene) {
  return {scene.view(), launch.kernel, launch.tuning, static_cast<std::uint32_t>(launch.report.paths)};
}

void Effort::add_beside(const Effort& other) {
  for (const auto count : {&Effort::jobs, &Effort::rays, &Effort::lost, &Effort::capped, &Effort::launches})
    this->*count += other.*count;
  longest_launch_seconds = std::max(longest_launch_seconds, other.longest_launch_seconds);
  seconds = std::max(seconds, other.seconds);
}

Crew::Crew(std::span<const ChosenLaunch> launches, Trees::Scenes scenes, Trees& trees, Team* team,
           const Settings& settings, Image blank)
    : scenes_(scenes),
      trees_(trees),
      team_(team),
      blank_(std::move(blank)),
      channels_(channels_of(settings)),
      device_paces_(scenes.size()),
      rank_paces_(team == nullptr ? 1 : team->size()),
      jobs_by_device_(device_paces_.size()),
      jobs_by_rank_(rank_paces_.size()) {
  for (std::size_t at = 0; at < scenes.size(); ++at)
    exposures_.emplace_back(scenes[at]->device(), rig_of(launches[at], *scenes[at]), settings, blank_);
}

void Crew::warm_up(std::uint64_t jobs) {
  at_once(exposures_.size(), [&](std::size_t device) { exposures_[device].warm_up(jobs); });
}

void Crew::load(const Image* image) {
  Provenance& provenance = *blank_.provenance;
  if (image != nullptr && leads(team_)) {
    exposures_.front().load(*image);
    provenance.jobs = image->provenance->jobs;
    provenance.render_seconds = image->provenance->render_seconds;
  }
  provenance.jobs = unpack<JobRange>(share(team_, pack<JobRange>(provenance.jobs)).front());
}

Effort Crew::trace_here(std::vector<JobRange>& jobs, std::optional<double> seconds) {
  Dealer dealer(jobs, device_paces_, seconds);
  std::vector<JobRange> taken(exposures_.size());
  for (std::size_t device = 0; device < taken.size(); ++device) taken[device] = dealer.take(device, 0);
  std::vector<Effort> efforts(exposures_.size());
  at_once(exposures_.size(), [&](std::size_t device) {
    if (trees_.swap(*scenes_[device])) exposures_[device].set_scene(scenes_[device]->view());
    Effort& effort = efforts[device];
    for (JobRange next = taken[device]; next.begin < next.end; next = dealer.take(device, effort.seconds)) {
      const Slice slice = exposures_[device].launch(next, seconds ? std::optional(*seconds - effort.seconds) : seconds);
      dealer.report(device, next, slice.jobs, slice.seconds);
      effort.add_beside(effort_of(slice));
      effort.seconds += slice.seconds;
      if (seconds && effort.seconds >= *seconds) break;
    }
    jobs_by_device_[device] += effort.jobs;
  });
  jobs = subtract(jobs, dealer.left());
  Effort all;
  for (const Effort& effort : efforts) all.add_beside(effort);
  return all;
}

void Crew::trace(const std::vector<JobRange>& jobs, std::optional<double> seconds) {
  std::vector<JobRange> own = jobs_of_rank(jobs, rank_paces_, team_ == nullptr ? 0 : team_->rank(), seconds);
  const Effort own_effort = trace_here(own, seconds);
  const std::vector<std::string> reports = share(team_, pack<Effort>({&own_effort, 1}) + pack<JobRange>(own));

  Effort round;
  std::vector<JobRange> traced;
  for (std::size_t rank = 0; rank < reports.size(); ++rank) {
    const std::string_view report = reports[rank];
    const Effort effort = unpack<Effort>(report.substr(0, sizeof(Effort))).front();
    round.add_beside(effort);
    rank_paces_[rank].record(effort.jobs, effort.seconds);
    jobs_by_rank_[rank] += effort.jobs;
    for (const JobRange& range : unpack<JobRange>(report.substr(sizeof(Effort)))) {
      traced.push_back(range);
      end_of_traced_ = std::max(end_of_traced_, range.end);
    }
  }
  blank_.provenance->jobs = unite(done(), traced);
  blank_.provenance->render_seconds += round.seconds;
  round.seconds += effort_.seconds;
  effort_.add_beside(round);
}

BandReader Crew::band_reader() const {
  return [this, others = std::vector<Band>(exposures_.size() - 1)](Band& band) mutable {
    at_once(exposures_.size(), [&](std::size_t device) {
      Band& part = device == 0 ? band : others[device - 1];
      if (device > 0) {
        part.top = band.top;
        part.words.resize(band.words.size());
      }
      exposures_[device].read(part);
    });
    if (!others.empty()) add_bands(others, band);
    if (team_ == nullptr) return;
    share(team_, {});  // a rank that has failed would never join the sum
    team_->sum(band.words);
  };
}

double Crew::noise(std::uint64_t samples) const {
  if (exposures_.size() == 1 && rank_paces_.size() == 1) return exposures_.front().noise(samples);
  const double noise = noise_of_bands(blank_, channels_.size(), samples, band_reader());
  return unpack<double>(share(team_, pack<double>({&noise, 1})).front()).front();
}

Image Crew::develop(bool keep_sums) const {
  if (leads(team_)) return develop_bands(blank_, channels_, keep_sums, band_reader());
  for_each_band(blank_, channels_.size(), band_reader(), [](Band&) {});
  return blank_;
}

}  // namespace warpath
