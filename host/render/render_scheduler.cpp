#include "host/render/render_scheduler.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "host/distribute/messages.h"
#include "host/image/fireflies.h"
#include "host/image/job_ranges.h"
#include "host/render/job_blocks.h"
#include "host/system/stopwatch.h"

namespace warpath {
namespace {

// Short enough for a progress bar, Ctrl-C and a display's watchdog, and long enough that a launch's idle tail is small.
constexpr double launch_seconds = 0.1;

// Gaps take one round to close, unless jobs have suddenly become slower. Then a stop must not wait for them.
constexpr int max_closing_rounds = 5;

// A block lasts at most this long, so that its group size follows the measured speed.
constexpr double block_seconds = 30 * launch_seconds;

// Finishing a group delays a stop, by at most this share of the time limit or of the time between checkpoints.
constexpr double group_share = 0.02;

// The noise has a heavy tail if fireflies multiply its estimate by this much.
constexpr double heavy_tail_ratio = 3;

// The next sample count above `samples` at which the noise is estimated.
std::uint64_t next_noise_check(std::uint64_t samples) {
  if (samples < 16) return 16;
  const std::uint64_t step = std::bit_floor(samples) / 2;
  return (samples / step + 1) * step;
}

// What each rank reports before a round. All use rank 0's clocks, and any of them may cancel.
struct RankStatus {
  double since_start = 0;
  double since_checkpoint = 0;
  std::uint64_t cancelled = 0;
};

class RenderScheduler {
 public:
  RenderScheduler(const Plan& plan, RenderSession& session, Rendering& rendering)
      : plan_(plan),
        session_(session),
        rendering_(rendering),
        pixels_(session.film().pixels()),
        wanted_(jobs_of(plan, pixels_)) {}

  void run() {
    if (plan_.benchmark) benchmark_round_ = session_.warm_up(wanted_);
    session_.load(plan_.resume);
    jobs_at_start_ = count_jobs(missing());
    since_start_ = since_checkpoint_ = {};
    while (true) {
      report();
      synchronise();
      const std::optional<Ending> ending = reason_to_stop();
      if ((ending || checkpoint_is_due()) && close_gaps()) continue;
      if (ending) return finish(*ending);
      if (plan_.on_doubling && has_begun() && std::has_single_bit(whole_samples()))
        pass_images(plan_.on_doubling, false);
      if (checkpoint_is_due()) {
        pass_images(plan_.on_checkpoint, true);
        since_checkpoint_ = {};
        synchronise();
        if (cancelled_) return finish(Ending::cancelled);
      }
      closing_rounds_ = 0;
      if (session_.block_is_done()) session_.begin_block(next_block());
      session_.swap_in_kernels(seconds_left());
      session_.trace(next_seconds(), benchmark_round_);
    }
  }

 private:
  void synchronise() {
    const RankStatus own{since_start_.seconds(), since_checkpoint_.seconds(), plan_.cancelled && plan_.cancelled()};
    const std::vector<std::string> statuses = share(session_.team(), pack<RankStatus>({&own, 1}));
    now_ = unpack<RankStatus>(statuses.front()).front();
    for (const std::string& status : statuses) cancelled_ |= unpack<RankStatus>(status).front().cancelled != 0;
  }

  bool has_begun() const { return session_.counts().launches > 0; }

  void pass_images(const std::function<void(const Image&)>& callback, bool keep_sums) {
    for (std::size_t view = 0; view < session_.film().views.size(); ++view) {
      const Image image = session_.film().develop(view, keep_sums);
      if (leads(session_.team())) callback(image);
    }
  }

  // Returns false if there are no gaps, or `max_closing_rounds` have been spent on them.
  bool close_gaps() {
    if (!plan_.progressive && !keeps_sums(plan_)) return false;
    if (closing_rounds_ == max_closing_rounds || !session_.close_gaps(launch_seconds)) return false;
    ++closing_rounds_;
    return true;
  }

  std::vector<JobRange> missing() const { return subtract(std::array{wanted_}, session_.done()); }

  // N if every pixel has exactly the plan's first N samples; else 0.
  std::uint64_t whole_samples() const {
    const std::vector<JobRange>& done = session_.done();
    const bool whole = done.size() == 1 && done[0].begin == wanted_.begin && done[0].end % pixels_ == 0;
    return whole ? count_jobs(done) / pixels_ : 0;
  }

  std::optional<Ending> reason_to_stop() {
    const std::uint64_t samples = whole_samples();
    if (plan_.noise_target && samples > 0 && next_noise_check(samples - 1) == samples) {
      // Fireflies only add to the estimate, and finding them needs the image on the host, so that waits until it
      // counts.
      plain_noise_ = session_.film().noise(samples);
      if (*plain_noise_ <= *plan_.noise_target && count_fireflies(*plain_noise_) <= *plan_.noise_target)
        return Ending::noise_target;
    }
    if (missing().empty()) return Ending::complete;
    if (cancelled_) return Ending::cancelled;
    if (plan_.time_limit && has_every_pixel() && now_.since_start >= *plan_.time_limit) return Ending::time_limit;
    return std::nullopt;
  }

  // Returns and reports the estimate with the fireflies that the film now holds.
  double count_fireflies(double plain_noise) {
    const Image image = session_.film().develop(0, false);
    const double own = leads(session_.team()) ? firefly_relmse(image) : 0;
    const double added = unpack<double>(share(session_.team(), pack<double>({&own, 1})).front()).front();
    return rendering_.noise.emplace(std::sqrt(plain_noise * plain_noise + added));
  }

  bool checkpoint_is_due() const {
    return plan_.on_checkpoint && plan_.checkpoint_every && has_begun() &&
           now_.since_checkpoint >= *plan_.checkpoint_every;
  }

  bool has_every_pixel() const {
    return std::ranges::any_of(session_.done(), [&](const JobRange& run) { return run.end - run.begin >= pixels_; });
  }

  // The first samples go one at a time, so that a stopped render is soon a whole picture. Groups then double, for as
  // long as one group is quick to finish.
  JobBlock next_block() const {
    JobRange jobs = missing().front();
    const std::uint64_t samples = (jobs.begin - wanted_.begin) / pixels_;
    const auto stop_at = [&](std::uint64_t count) { jobs.end = std::min(jobs.end, wanted_.begin + count * pixels_); };
    if (plan_.noise_target) stop_at(next_noise_check(samples));
    if (plan_.on_doubling) stop_at(std::bit_ceil(samples + 1));
    if (plan_.benchmark || !plan_.progressive) return first_block(jobs, pixels_, UINT64_MAX, largest_group);

    const auto samples_in = [&](double seconds) {
      return static_cast<std::uint64_t>(seconds * session_.jobs_per_second() / static_cast<double>(pixels_));
    };
    const double until_stop = std::min(plan_.time_limit.value_or(infinity), plan_.checkpoint_every.value_or(infinity));
    return first_block(jobs, pixels_, std::min(samples, samples_in(block_seconds)),
                       samples_in(std::min(launch_seconds, group_share * until_stop)));
  }

  // An estimate; zero until the speed is known. A noise target may end the render at any time, so it is expected to
  // last as long again as it has so far.
  double seconds_left() const {
    if (!has_begun()) return 0;
    const double to_complete = static_cast<double>(count_jobs(missing())) / session_.jobs_per_second();
    return std::min({to_complete, plan_.time_limit.value_or(infinity) - now_.since_start,
                     plan_.noise_target ? now_.since_start : infinity});
  }

  std::optional<double> next_seconds() const {
    if (plan_.benchmark) return std::nullopt;
    double seconds = std::min(launch_seconds, plan_.checkpoint_every.value_or(launch_seconds));
    if (plan_.time_limit && has_every_pixel()) seconds = std::min(seconds, *plan_.time_limit - now_.since_start);
    return std::max(seconds, 0.0);
  }

  void report() const {
    if (!plan_.on_progress) return;
    Progress progress{session_.counts().jobs, session_.counts().rays, since_start_.seconds()};
    const auto raise_to = [&](double fraction) {
      progress.fraction = std::clamp(fraction, progress.fraction.value_or(0), 1.0);
    };
    if (plan_.samples)
      raise_to(jobs_at_start_ == 0 ? 1 : static_cast<double>(progress.samples) / static_cast<double>(jobs_at_start_));
    if (plan_.time_limit) raise_to(progress.seconds / *plan_.time_limit);
    plan_.on_progress(progress);
  }

  void finish(Ending ending) {
    const WorkCounts& counts = session_.counts();
    rendering_.ending = ending;
    rendering_.samples = counts.jobs;
    rendering_.rays = counts.rays;
    rendering_.launches = counts.launches;
    rendering_.longest_launch_seconds = counts.longest_launch_seconds;
    rendering_.render_seconds = counts.seconds;
    rendering_.samples_by_device = session_.jobs_by_device();
    if (session_.team() != nullptr) rendering_.samples_by_rank = session_.jobs_by_rank();
    if (counts.lost > 0)
      rendering_.warnings.push_back(fmt::format("{} samples were not finite, and count as black", counts.lost));
    if (counts.capped > 0) {
      rendering_.warnings.push_back(
          fmt::format("{} samples were brighter than {:g}, and were capped there; scale the lights down", counts.capped,
                      max_sample_value));
    }
    if (plan_.noise_target && ending != Ending::noise_target) warn_of_noise();
  }

  void warn_of_noise() {
    if (const std::uint64_t samples = whole_samples(); samples > 0 && samples % 2 == 0)
      plain_noise_ = session_.film().noise(samples);
    const double noise = plain_noise_ ? count_fireflies(*plain_noise_) : infinity;
    if (noise <= *plan_.noise_target) return;
    if (rendering_.ending != Ending::cancelled) {
      rendering_.warnings.push_back(
          fmt::format("{} ended the render before `Plan::noise_target` was seen to be met",
                      rendering_.ending == Ending::complete ? "`Plan::samples`" : "`Plan::time_limit`"));
    }
    if (!plain_noise_ || noise < heavy_tail_ratio * *plain_noise_) return;
    rendering_.warnings.push_back(fmt::format(
        "the noise has a heavy tail: fireflies raise the estimated error from {:.3g} to {:.3g}, and it will fall "
        "slowly and unevenly; render more samples, or accept the bias of `Settings::clamp`",
        *plain_noise_, noise));
  }

  const Plan& plan_;
  RenderSession& session_;
  Rendering& rendering_;
  std::uint64_t pixels_;
  JobRange wanted_;
  std::uint64_t jobs_at_start_ = 0;
  std::uint64_t benchmark_round_ = UINT64_MAX;
  int closing_rounds_ = 0;
  RankStatus now_;
  bool cancelled_ = false;
  std::optional<double> plain_noise_;  // the last estimate without fireflies
  Stopwatch since_start_, since_checkpoint_;
};

}  // namespace

JobRange jobs_of(const Plan& plan, std::uint64_t pixels) {
  const std::uint64_t samples = plan.samples.value_or(Plan::max_samples);
  return {plan.shard * samples / plan.shards * pixels, (plan.shard + 1) * samples / plan.shards * pixels};
}

bool keeps_sums(const Plan& plan) {
  return plan.keep_sums || plan.shards > 1 || plan.resume != nullptr || plan.checkpoint_every || plan.time_limit;
}

void run_plan(const Plan& plan, RenderSession& session, Rendering& rendering) {
  RenderScheduler(plan, session, rendering).run();
}

}  // namespace warpath
