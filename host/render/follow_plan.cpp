#include "host/render/follow_plan.h"

#include <bit>

#include <fmt/format.h>

#include "host/image/job_ranges.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

// Short enough for a progress bar, Ctrl-C and a display's watchdog; long enough that a launch's idle tail is lost in
// it.
constexpr double launch_seconds = 0.1;

// The next count above `samples` at which the noise is looked at.
std::uint64_t next_noise_check(std::uint64_t samples) {
  if (samples < 16) return 16;
  const std::uint64_t step = std::bit_floor(samples) / 2;
  return (samples / step + 1) * step;
}

class Follower {
 public:
  Follower(const Plan& plan, Exposure& exposure, Rendering& rendering)
      : plan_(plan), exposure_(exposure), rendering_(rendering), wanted_(jobs_of(plan, exposure.pixels())) {}

  void run() {
    if (plan_.benchmark) exposure_.warm_up(std::min(benchmark_slice(exposure_) / 4, wanted_.end - wanted_.begin));
    if (plan_.resume != nullptr) exposure_.load(*plan_.resume);
    jobs_at_start_ = count_jobs(missing());
    since_start_ = since_checkpoint_ = {};
    while (true) {
      report();
      if (const std::optional<Ending> ending = reason_to_stop()) return finish(*ending);
      if (plan_.on_doubling && rendering_.launches > 0 && std::has_single_bit(whole_samples())) {
        plan_.on_doubling(exposure_.develop(false));
      }
      if (checkpoint_is_due()) {
        plan_.on_checkpoint(exposure_.develop(true));
        since_checkpoint_ = {};
        if (plan_.cancelled && plan_.cancelled()) return finish(Ending::cancelled);
      }
      record(exposure_.trace(next_jobs(), next_seconds()));
    }
  }

 private:
  std::vector<JobRange> missing() const { return subtract(std::array{wanted_}, exposure_.done()); }

  // The number of samples, if all pixels have the plan's first so many and no others; else 0.
  std::uint64_t whole_samples() const {
    const std::vector<JobRange>& done = exposure_.done();
    const bool whole = done.size() == 1 && done[0].begin == wanted_.begin && done[0].end % exposure_.pixels() == 0;
    return whole ? count_jobs(done) / exposure_.pixels() : 0;
  }

  std::optional<Ending> reason_to_stop() {
    const std::uint64_t samples = whole_samples();
    if (plan_.noise_target && samples > 0 && next_noise_check(samples - 1) == samples) {
      rendering_.noise = exposure_.noise(samples);
      if (*rendering_.noise <= *plan_.noise_target) return Ending::noise_target;
    }
    if (missing().empty()) return Ending::complete;
    if (plan_.cancelled && plan_.cancelled()) return Ending::cancelled;
    if (plan_.time_limit && has_every_pixel() && since_start_.seconds() >= *plan_.time_limit) return Ending::time_limit;
    return std::nullopt;
  }

  bool checkpoint_is_due() const {
    return plan_.on_checkpoint && plan_.checkpoint_every && rendering_.launches > 0 &&
           since_checkpoint_.seconds() >= *plan_.checkpoint_every;
  }

  bool has_every_pixel() const { return count_jobs(exposure_.done()) >= exposure_.pixels(); }

  JobRange next_jobs() const {
    JobRange jobs = missing().front();
    const std::uint64_t samples = (jobs.begin - wanted_.begin) / exposure_.pixels();
    const auto stop_at = [&](std::uint64_t count) {
      jobs.end = std::min(jobs.end, wanted_.begin + count * exposure_.pixels());
    };
    if (plan_.noise_target) stop_at(next_noise_check(samples));
    if (plan_.on_doubling) stop_at(std::bit_ceil(samples + 1));
    if (plan_.time_limit && !has_every_pixel()) stop_at(samples + 1);
    if (plan_.benchmark) jobs.end = std::min(jobs.end, jobs.begin + benchmark_slice(exposure_));
    return jobs;
  }

  std::optional<double> next_seconds() const {
    if (plan_.benchmark) return std::nullopt;
    double seconds = std::min(launch_seconds, plan_.checkpoint_every.value_or(launch_seconds));
    if (plan_.time_limit && has_every_pixel()) seconds = std::min(seconds, *plan_.time_limit - since_start_.seconds());
    return std::max(seconds, 0.0);
  }

  void record(const Slice& slice) {
    rendering_.samples += slice.jobs;
    rendering_.rays += slice.counters.rays;
    rendering_.render_seconds += slice.seconds;
    rendering_.longest_launch_seconds = std::max(rendering_.longest_launch_seconds, slice.seconds);
    ++rendering_.launches;
    lost_ += slice.counters.faults.lost;
    capped_ += slice.counters.faults.capped;
  }

  void report() const {
    if (!plan_.on_progress) return;
    Progress progress{rendering_.samples, rendering_.rays, since_start_.seconds()};
    const auto reach = [&](double fraction) {
      progress.fraction = std::clamp(fraction, progress.fraction.value_or(0), 1.0);
    };
    if (plan_.samples)
      reach(jobs_at_start_ == 0 ? 1 : static_cast<double>(progress.samples) / static_cast<double>(jobs_at_start_));
    if (plan_.time_limit) reach(progress.seconds / *plan_.time_limit);
    plan_.on_progress(progress);
  }

  void finish(Ending ending) {
    const bool may_go_on = plan_.keep_sums || plan_.shards > 1 || plan_.resume != nullptr || plan_.checkpoint_every ||
                           plan_.time_limit || ending == Ending::cancelled;
    rendering_.ending = ending;
    rendering_.image = exposure_.develop(may_go_on);
    if (lost_ > 0) rendering_.warnings.push_back(fmt::format("{} samples were not finite, and count as black", lost_));
    if (capped_ > 0) {
      rendering_.warnings.push_back(
          fmt::format("{} samples were brighter than {:g}, and were capped there; scale the lights down", capped_,
                      max_sample_value));
    }
    if (plan_.noise_target && (ending == Ending::complete || ending == Ending::time_limit)) warn_of_noise();
  }

  void warn_of_noise() {
    if (const std::uint64_t samples = whole_samples(); samples > 0 && samples % 2 == 0)
      rendering_.noise = exposure_.noise(samples);
    if (rendering_.noise.value_or(infinity) <= *plan_.noise_target) return;
    rendering_.warnings.push_back(fmt::format("{} ended the render before --noise-target was seen to be met",
                                              rendering_.ending == Ending::complete ? "--spp" : "--time-limit"));
  }

  const Plan& plan_;
  Exposure& exposure_;
  Rendering& rendering_;
  JobRange wanted_;
  std::uint64_t jobs_at_start_ = 0;
  std::uint64_t lost_ = 0;
  std::uint64_t capped_ = 0;
  Stopwatch since_start_, since_checkpoint_;
};

}  // namespace

std::uint64_t benchmark_slice(const Exposure& exposure) { return std::uint64_t{1} << (exposure.on_gpu() ? 26 : 20); }

JobRange jobs_of(const Plan& plan, std::uint64_t pixels) {
  const std::uint64_t samples = plan.samples.value_or(Plan::max_samples);
  return {plan.shard * samples / plan.shards * pixels, (plan.shard + 1) * samples / plan.shards * pixels};
}

void follow_plan(const Plan& plan, Exposure& exposure, Rendering& rendering) {
  Follower(plan, exposure, rendering).run();
}

}  // namespace warpath
