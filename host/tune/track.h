// Where points are raced against each other: warm-up, interleaved repeats, the stopping rule, and the clock.
// A point is named by its index in Sweep::points.
#pragma once

#include <limits>
#include <random>

#include <warpath/sweep.h>

namespace warpath::tune {

using Field = std::vector<std::size_t>;

// A point has `least` trials, and then more, up to `most`, while its noise is above `precision` and it might yet lead.
// One that is several times slower than the default has a single trial.
struct StoppingRule {
  std::size_t least = 0;
  std::size_t most = 0;
  double precision = 0;

  // Earlier trials are forgotten, since the points were picked for having been lucky in them. The first `least` new
  // ones do not heed the deadline.
  bool afresh = false;
};

// Thrown out of any trial once the plan says so.
struct Cancelled {};

class Track {
 public:
  Track(Testbed& testbed, const SweepPlan& plan, Sweep& sweep);

  // Warms up, fixes the samples of a trial, and measures the default point, whose pixels all others must have.
  void open();

  // Choices that come to the same launch are the same point.
  std::size_t enter(const Choices& choices);
  bool can_launch(const Choices& choices);
  std::vector<int> register_caps(const Choices& choices);

  void race(const Field& field, const StoppingRule& rule);

  // In seconds of the sweep, not counting trees.
  void set_deadline(double seconds) { deadline_ = seconds; }

  // Ask only with work in hand: a yes is remembered, as work left undone.
  bool out_of_time();
  bool cut_short() const { return cut_short_; }

  Sweep& sweep() { return sweep_; }
  const SweepPoint& operator[](std::size_t point) const { return sweep_.points[point]; }

 private:
  Trial time_trial(const Choices& choices, std::uint64_t samples);
  std::uint64_t choose_samples();
  void warm_up(const SweepPoint& point);
  void measure(std::size_t index, bool afresh);
  void count_lanes(SweepPoint& point);
  void update(SweepPoint& point) const;
  void update_all();
  bool is_slow(const SweepPoint& point) const;
  Field unsettled(const Field& field, const StoppingRule& rule) const;

  Testbed& testbed_;
  const SweepPlan& plan_;
  Sweep& sweep_;

  double start_;
  double deadline_ = std::numeric_limits<double>::infinity();
  bool cut_short_ = false;
  double next_clock_reading_ = 0;

  std::string pixel_hash_;
  double pooled_deviation_;
  std::map<std::pair<bool, Choices>, std::size_t> entered_;  // by whether it launches, and its settings
  std::set<Choices> built_trees_, warm_kernels_;
  std::minstd_rand order_;
};

}  // namespace warpath::tune
