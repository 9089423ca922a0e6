#include "host/render/follow_plan.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "host/distribute/messages.h"
#include "host/image/job_ranges.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

// Short enough for a progress bar, Ctrl-C and a display's watchdog; long enough that a launch's idle tail is lost in
// it.
constexpr double launch_seconds = 0.1;

// Gaps are part of one round, unless the cost of a job has leapt. Then a stop must not wait for them.
constexpr int most_closing_rounds = 5;

// The next count above `samples` at which the noise is looked at.
std::uint64_t next_noise_check(std::uint64_t samples) {
  if (samples < 16) return 16;
  const std::uint64_t step = std::bit_floor(samples) / 2;
  return (samples / step + 1) * step;
}

// What ranks could disagree on. They go by rank 0's clocks, and any of them may cancel.
struct Moment {
  double since_start = 0;
  double since_checkpoint = 0;
  std::uint64_t cancelled = 0;
};

class Follower {
 public:
  Follower(const Plan& plan, Crew& crew, Rendering& rendering)
      : plan_(plan), crew_(crew), rendering_(rendering), wanted_(jobs_of(plan, crew.pixels())) {}

  void run() {
    if (plan_.benchmark) begin_benchmark();
    crew_.load(plan_.resume);
    jobs_at_start_ = count_jobs(missing());
    since_start_ = since_checkpoint_ = {};
    while (true) {
      report();
      agree();
      const std::optional<Ending> ending = reason_to_stop();
      if ((ending || checkpoint_is_due()) && close_gaps()) continue;
      if (ending) return finish(*ending);
      if (plan_.on_doubling && has_begun() && std::has_single_bit(whole_samples())) show(plan_.on_doubling, false);
      if (checkpoint_is_due()) {
        show(plan_.on_checkpoint, true);
        since_checkpoint_ = {};
        agree();
        if (cancelled_) return finish(Ending::cancelled);
      }
      closing_rounds_ = 0;
      crew_.trace(next_jobs(), next_seconds());
    }
  }

 private:
  void begin_benchmark() {
    std::uint64_t jobs = 0;
    std::uint64_t smallest = wanted_.end - wanted_.begin;
    for (const Exposure& exposure : crew_.exposures()) {
      jobs += benchmark_slice(exposure);
      smallest = std::min(smallest, benchmark_slice(exposure) / 4);
    }
    crew_.warm_up(smallest);
    for (const std::string& slice : share(crew_.team(), std::to_string(jobs))) benchmark_round_ += std::stoull(slice);
  }

  void agree() {
    const Moment own{since_start_.seconds(), since_checkpoint_.seconds(), plan_.cancelled && plan_.cancelled()};
    const std::vector<std::string> moments = share(crew_.team(), pack<Moment>({&own, 1}));
    now_ = unpack<Moment>(moments.front()).front();
    for (const std::string& moment : moments) cancelled_ |= unpack<Moment>(moment).front().cancelled != 0;
  }

  bool has_begun() const { return crew_.effort().launches > 0; }

  void show(const std::function<void(const Image&)>& callback, bool keep_sums) {
    const Image image = crew_.develop(keep_sums);
    if (leads(crew_.team())) callback(image);
  }

  // Devices that share a round leave gaps where they stop. A file without them can be resumed to any higher count.
  // This gives them a round, and returns false if there are none or they have had enough.
  bool close_gaps() {
    const std::vector<JobRange> gaps = intersect(missing(), std::array{JobRange{0, crew_.end_of_traced()}});
    if (gaps.empty() || closing_rounds_ == most_closing_rounds) return false;
    ++closing_rounds_;
    crew_.trace(gaps, launch_seconds);
    return true;
  }

  std::vector<JobRange> missing() const { return subtract(std::array{wanted_}, crew_.done()); }

  // The number of samples, if all pixels have the plan's first so many and no others; else 0.
  std::uint64_t whole_samples() const {
    const std::vector<JobRange>& done = crew_.done();
    const bool whole = done.size() == 1 && done[0].begin == wanted_.begin && done[0].end % crew_.pixels() == 0;
    return whole ? count_jobs(done) / crew_.pixels() : 0;
  }

  std::optional<Ending> reason_to_stop() {
    const std::uint64_t samples = whole_samples();
    if (plan_.noise_target && samples > 0 && next_noise_check(samples - 1) == samples) {
      rendering_.noise = crew_.noise(samples);
      if (*rendering_.noise <= *plan_.noise_target) return Ending::noise_target;
    }
    if (missing().empty()) return Ending::complete;
    if (cancelled_) return Ending::cancelled;
    if (plan_.time_limit && has_every_pixel() && now_.since_start >= *plan_.time_limit) return Ending::time_limit;
    return std::nullopt;
  }

  bool checkpoint_is_due() const {
    return plan_.on_checkpoint && plan_.checkpoint_every && has_begun() &&
           now_.since_checkpoint >= *plan_.checkpoint_every;
  }

  bool has_every_pixel() const {
    return std::ranges::any_of(crew_.done(),
                               [&](const JobRange& run) { return run.end - run.begin >= crew_.pixels(); });
  }

  std::vector<JobRange> next_jobs() const {
    JobRange jobs{missing().front().begin, wanted_.end};
    const std::uint64_t samples = (jobs.begin - wanted_.begin) / crew_.pixels();
    const auto stop_at = [&](std::uint64_t count) {
      jobs.end = std::min(jobs.end, wanted_.begin + count * crew_.pixels());
    };
    if (plan_.noise_target) stop_at(next_noise_check(samples));
    if (plan_.on_doubling) stop_at(std::bit_ceil(samples + 1));
    if (plan_.time_limit && !has_every_pixel()) stop_at(samples + 1);
    if (plan_.benchmark) jobs.end = std::min(jobs.end, jobs.begin + benchmark_round_);
    return subtract(std::array{jobs}, crew_.done());
  }

  std::optional<double> next_seconds() const {
    if (plan_.benchmark) return std::nullopt;
    double seconds = std::min(launch_seconds, plan_.checkpoint_every.value_or(launch_seconds));
    if (plan_.time_limit && has_every_pixel()) seconds = std::min(seconds, *plan_.time_limit - now_.since_start);
    return std::max(seconds, 0.0);
  }

  void report() const {
    if (!plan_.on_progress) return;
    Progress progress{crew_.effort().jobs, crew_.effort().rays, since_start_.seconds()};
    const auto reach = [&](double fraction) {
      progress.fraction = std::clamp(fraction, progress.fraction.value_or(0), 1.0);
    };
    if (plan_.samples)
      reach(jobs_at_start_ == 0 ? 1 : static_cast<double>(progress.samples) / static_cast<double>(jobs_at_start_));
    if (plan_.time_limit) reach(progress.seconds / *plan_.time_limit);
    plan_.on_progress(progress);
  }

  void finish(Ending ending) {
    const Effort& effort = crew_.effort();
    rendering_.ending = ending;
    rendering_.samples = effort.jobs;
    rendering_.rays = effort.rays;
    rendering_.launches = effort.launches;
    rendering_.longest_launch_seconds = effort.longest_launch_seconds;
    rendering_.render_seconds = effort.seconds;
    rendering_.samples_by_device = crew_.jobs_by_device();
    if (crew_.team() != nullptr) rendering_.samples_by_rank = crew_.jobs_by_rank();
    rendering_.image = crew_.develop(keeps_sums(plan_) || ending == Ending::cancelled);
    if (effort.lost > 0)
      rendering_.warnings.push_back(fmt::format("{} samples were not finite, and count as black", effort.lost));
    if (effort.capped > 0) {
      rendering_.warnings.push_back(
          fmt::format("{} samples were brighter than {:g}, and were capped there; scale the lights down", effort.capped,
                      max_sample_value));
    }
    if (plan_.noise_target && (ending == Ending::complete || ending == Ending::time_limit)) warn_of_noise();
  }

  void warn_of_noise() {
    if (const std::uint64_t samples = whole_samples(); samples > 0 && samples % 2 == 0)
      rendering_.noise = crew_.noise(samples);
    if (rendering_.noise.value_or(infinity) <= *plan_.noise_target) return;
    rendering_.warnings.push_back(
        fmt::format("{} ended the render before `Plan::noise_target` was seen to be met",
                    rendering_.ending == Ending::complete ? "`Plan::samples`" : "`Plan::time_limit`"));
  }

  const Plan& plan_;
  Crew& crew_;
  Rendering& rendering_;
  JobRange wanted_;
  std::uint64_t jobs_at_start_ = 0;
  std::uint64_t benchmark_round_ = 0;
  int closing_rounds_ = 0;
  Moment now_;
  bool cancelled_ = false;
  Stopwatch since_start_, since_checkpoint_;
};

}  // namespace

std::uint64_t benchmark_slice(const Exposure& exposure) { return std::uint64_t{1} << (exposure.on_gpu() ? 26 : 20); }

JobRange jobs_of(const Plan& plan, std::uint64_t pixels) {
  const std::uint64_t samples = plan.samples.value_or(Plan::max_samples);
  return {plan.shard * samples / plan.shards * pixels, (plan.shard + 1) * samples / plan.shards * pixels};
}

bool keeps_sums(const Plan& plan) {
  return plan.keep_sums || plan.shards > 1 || plan.resume != nullptr || plan.checkpoint_every || plan.time_limit;
}

void follow_plan(const Plan& plan, Crew& crew, Rendering& rendering) { Follower(plan, crew, rendering).run(); }

}  // namespace warpath
