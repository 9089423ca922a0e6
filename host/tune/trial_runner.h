// Runs a sweep's trials: warm-up, interleaved repeats, the stopping rule, and the time limit.
// A point is named by its index in Sweep::points.
#pragma once

#include <limits>
#include <random>

#include <warpath/sweep.h>

namespace warpath::tune {

using Points = std::vector<std::size_t>;

// A point gets `min_trials`, then up to `max_trials` while its noise is above `precision` and it could be the best.
// One that is several times slower than the default has a single trial.
struct StoppingRule {
  std::size_t min_trials = 0;
  std::size_t max_trials = 0;
  double precision = 0;

  // Discards earlier trials, since choosing the fastest points favours those with lucky timings. The first
  // `min_trials` new ones ignore the deadline.
  bool restart = false;
};

// Thrown by any trial once SweepPlan::cancelled returns true.
struct Cancelled {};

class TrialRunner {
 public:
  TrialRunner(Testbed& testbed, const SweepPlan& plan, Sweep& sweep);

  // Warms up, fixes the samples of a trial, and measures the default point, whose pixels all others must have.
  void start();

  // Choices that resolve to the same launch are the same point.
  std::size_t add_point(const Choices& choices);

  // Starts compiling the kernels that a point will need, so that many compile side by side.
  void precompile(const Choices& choices);

  bool can_launch(const Choices& choices);
  std::vector<int> register_caps(const Choices& choices);

  void compare(const Points& points, const StoppingRule& rule);

  // In seconds of the sweep, not counting trees or the first 15 seconds of waiting for kernels.
  void set_deadline(double seconds) { deadline_ = seconds; }

  // Call it only when there is work left: a true result also sets cut_short().
  bool out_of_time();
  bool cut_short() const { return cut_short_; }

  Sweep& sweep() { return sweep_; }
  const SweepPoint& operator[](std::size_t point) const { return sweep_.points[point]; }

 private:
  Tuning tuning_for(const Choices& choices) const;
  void wait_for_kernels(const Choices& choices);
  Trial time_trial(const Choices& choices, std::uint64_t samples);
  std::uint64_t choose_samples();
  void warm_up(const SweepPoint& point);
  void measure(std::size_t index, bool restart);
  void count_lanes(SweepPoint& point);
  void update(SweepPoint& point) const;
  void update_all();
  bool is_slow(const SweepPoint& point) const;
  Points needing_trials(const Points& points, const StoppingRule& rule) const;

  Testbed& testbed_;
  const SweepPlan& plan_;
  Sweep& sweep_;

  double start_;
  double deadline_ = std::numeric_limits<double>::infinity();
  bool cut_short_ = false;
  double next_clock_reading_ = 0;

  std::string pixel_hash_;
  double pooled_deviation_;
  std::map<std::pair<bool, Choices>, std::size_t> known_points_;  // by whether it launches, and its settings
  std::set<Choices> built_trees_, warm_kernels_;
  std::minstd_rand order_;
};

}  // namespace warpath::tune
