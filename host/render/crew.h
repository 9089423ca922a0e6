// One render on all its devices and ranks. Each device has a film of its own, and the image is the sum of the films.
//
// Work goes in rounds, after each of which every rank knows exactly which jobs are done. In a team, every rank makes
// the same calls with the same arguments, except where a comment says otherwise.
#pragma once

#include <deque>

#include <warpath/team.h>

#include "host/distribute/load_balancer.h"
#include "host/render/exposure.h"
#include "host/render/trees.h"

namespace warpath {

Rig rig_of(const ChosenLaunch& launch, const ResidentScene& scene);

// What has been traced.
struct Effort {
  std::uint64_t jobs = 0;
  std::uint64_t rays = 0;
  std::uint64_t lost = 0;
  std::uint64_t capped = 0;
  std::uint64_t launches = 0;
  double longest_launch_seconds = 0;
  double seconds = 0;

  // For work that went on at the same time as this.
  void add_beside(const Effort& other);
};

class Crew {
 public:
  // Each launch is for the scene at the same place. `blank` is an image with its size and provenance, but no channels.
  Crew(std::span<const ChosenLaunch> launches, Trees::Scenes scenes, Trees& trees, Team* team, const Settings& settings,
       Image blank);

  // A launch on each device that leaves nothing behind. The films must be empty.
  void warm_up(std::uint64_t jobs);

  // Goes on from rank 0's image, which holds sums of this same render; or from nothing, if that is null.
  void load(const Image* image);

  // Traces jobs from near the start of `jobs`, at least one, for about `seconds` at most.
  void trace(const std::vector<JobRange>& jobs, std::optional<double> seconds);

  // The root of the estimated relMSE. Every pixel must hold exactly that even number of samples.
  double noise(std::uint64_t samples) const;

  // Only rank 0 gets channels, and only its `keep_sums` counts.
  Image develop(bool keep_sums) const;

  const std::vector<JobRange>& done() const { return blank_.provenance->jobs; }
  std::uint64_t pixels() const { return exposures_.front().pixels(); }
  Team* team() const { return team_; }
  const std::deque<Exposure>& exposures() const { return exposures_; }

  // Since it was made.
  const Effort& effort() const { return effort_; }
  const std::vector<std::uint64_t>& jobs_by_device() const { return jobs_by_device_; }
  const std::vector<std::uint64_t>& jobs_by_rank() const { return jobs_by_rank_; }
  std::uint64_t end_of_traced() const { return end_of_traced_; }

 private:
  // On this rank's devices. Leaves in `jobs` those that were done.
  Effort trace_here(std::vector<JobRange>& jobs, std::optional<double> seconds);

  // Sums the band over all films, for rank 0.
  BandReader band_reader() const;

  Trees::Scenes scenes_;
  Trees& trees_;
  Team* team_;
  Image blank_;
  std::vector<std::string> channels_;
  std::deque<Exposure> exposures_;
  std::vector<Pace> device_paces_, rank_paces_;

  Effort effort_;
  std::vector<std::uint64_t> jobs_by_device_, jobs_by_rank_;
  std::uint64_t end_of_traced_ = 0;
};

}  // namespace warpath
