#include "host/tune/trial_runner.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <warpath/error.h>

#include "host/tune/statistics.h"

namespace warpath::tune {
namespace {

using Status = SweepPoint::Status;

constexpr double gpu_trial_seconds = 0.025;
constexpr double cpu_trial_seconds = 0.1;
constexpr double gpu_warm_up_seconds = 0.3;  // for its clocks to rise
constexpr double max_chosen_samples = 65536;
constexpr double uncounted_compile_seconds = 15;
constexpr double slow_factor = 3;
constexpr double seconds_between_clock_readings = 0.25;

// Returns why `work` was refused, if it was. A failure of the device passes through.
template <typename Work>
std::optional<std::string> refusal_of(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::input) throw;
    return error.what();
  }
}

Choices only(Choices choices, std::initializer_list<Axis> axes) {
  std::erase_if(choices, [&](const auto& choice) { return std::ranges::count(axes, choice.first) == 0; });
  return choices;
}

// The nearest of 1, 2, 3, 4, 6, 8, 12 and so on, so that two sweeps mostly choose the same workload.
std::uint64_t round_samples(double samples) {
  samples = std::clamp(samples, 1.0, max_chosen_samples);
  const double step = std::max(1.0, std::exp2(std::floor(std::log2(samples)) - 1));
  return static_cast<std::uint64_t>(std::round(samples / step) * step);
}

}  // namespace

TrialRunner::TrialRunner(Testbed& testbed, const SweepPlan& plan, Sweep& sweep)
    : testbed_(testbed), plan_(plan), sweep_(sweep), start_(testbed.now()), pooled_deviation_(pooled_deviation({})) {}

void TrialRunner::start() {
  const SweepPoint& default_point = sweep_.points[add_point({})];
  if (default_point.status == Status::cannot_launch) throw Error(default_point.reason);
  warm_up(default_point);
  sweep_.samples = plan_.samples ? *plan_.samples : choose_samples();
  const double warm = testbed_.now() + (sweep_.machine.is_gpu ? gpu_warm_up_seconds : 0);
  while (testbed_.now() < warm) time_trial({}, sweep_.samples);
  if (!plan_.samples && sweep_.machine.is_gpu) sweep_.samples = choose_samples();
  compare({0}, {.min_trials = 3, .max_trials = 3});
  if (default_point.status == Status::cannot_launch) throw Error(default_point.reason);
}

// A short trial is dominated by launch overhead and the tail, so the estimate is refined a few times.
std::uint64_t TrialRunner::choose_samples() {
  const double wanted = sweep_.machine.is_gpu ? gpu_trial_seconds : cpu_trial_seconds;
  std::uint64_t samples = std::max<std::uint64_t>(1, sweep_.samples);
  for (int attempt = 0; attempt < 4; ++attempt) {
    const std::uint64_t next = round_samples(static_cast<double>(samples) * wanted / time_trial({}, samples).seconds);
    if (std::exchange(samples, next) == next) break;
  }
  return samples;
}

Tuning TrialRunner::tuning_for(const Choices& choices) const {
  Tuning tuning = tuning_of(choices);
  if (!choices.contains(Axis::specialize)) tuning.specialize = plan_.specialize;
  return tuning;
}

void TrialRunner::precompile(const Choices& choices) {
  refusal_of([&] { testbed_.precompile(tuning_for(choices), false); });
}

void TrialRunner::wait_for_kernels(const Choices& choices) {
  if (plan_.cancelled && plan_.cancelled() && !sweep_.points.empty()) throw Cancelled{};
  const double before = testbed_.now();
  precompile(choices);
  refusal_of([&] { testbed_.precompile(tuning_for(choices), true); });
  sweep_.compile_seconds += testbed_.now() - before;
}

std::size_t TrialRunner::add_point(const Choices& choices) {
  wait_for_kernels(choices);
  SweepPoint point{.choices = choices, .settings = choices};
  const auto refusal = refusal_of([&] { point.launch = testbed_.resolve(tuning_for(choices)); });
  if (refusal) {
    point.status = Status::cannot_launch;
    point.reason = *refusal;
  } else {
    point.settings = choices_of(point.launch, choices.contains(Axis::classic));
    if (!point.launch.note.empty()) sweep_.notes.insert(point.launch.note);
  }
  const auto [entry, is_new] = known_points_.try_emplace({!refusal, point.settings}, sweep_.points.size());
  if (is_new) sweep_.points.push_back(std::move(point));
  return entry->second;
}

bool TrialRunner::can_launch(const Choices& choices) {
  wait_for_kernels(choices);
  return !refusal_of([&] { testbed_.resolve(tuning_for(choices)); });
}

std::vector<int> TrialRunner::register_caps(const Choices& choices) {
  std::vector<int> caps;
  refusal_of([&] { caps = testbed_.register_caps(tuning_for(choices)); });
  return caps;
}

bool TrialRunner::out_of_time() {
  const double uncounted = sweep_.build_seconds + std::min(sweep_.compile_seconds, uncounted_compile_seconds);
  const bool late = testbed_.now() - start_ - uncounted > deadline_;
  cut_short_ = cut_short_ || late;
  return late;
}

Trial TrialRunner::time_trial(const Choices& choices, std::uint64_t samples) {
  if (plan_.cancelled && plan_.cancelled()) throw Cancelled{};
  return testbed_.time_trial(tuning_for(choices), samples);
}

// A first launch also builds the tree, loads the kernel and allocates its memory.
void TrialRunner::warm_up(const SweepPoint& point) {
  const Choices kernel =
      only(point.settings, {Axis::scheduler, Axis::loop, Axis::bvh, Axis::builder, Axis::stack, Axis::registers,
                            Axis::paths, Axis::threads, Axis::specialize, Axis::shade_registers});
  if (!warm_kernels_.insert(kernel).second) return;
  const double before = testbed_.now();
  time_trial(point.choices, 1);
  if (!built_trees_.insert(only(kernel, {Axis::bvh, Axis::builder})).second) return;
  sweep_.build_seconds += testbed_.now() - before;
  // An idle GPU lowers its clocks while the CPU builds a tree.
  if (sweep_.machine.is_gpu && sweep_.samples > 0) time_trial(point.choices, sweep_.samples);
}

// Counting takes about half as long as a trial of the default, however slow the point is.
void TrialRunner::count_lanes(SweepPoint& point) {
  const double share = std::min(1.0, point.msamples_per_s / sweep_.points[0].msamples_per_s) / 2;
  const auto samples = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(sweep_.samples)));
  const auto refusal = refusal_of([&] { point.lanes = testbed_.count_lanes(tuning_for(point.choices), samples); });
  if (refusal) point.reason = "lanes were not counted: " + *refusal;
}

void TrialRunner::measure(std::size_t index, bool restart) {
  SweepPoint& point = sweep_.points[index];
  const auto refusal = refusal_of([&] {
    warm_up(point);
    point.last_trial = time_trial(point.choices, sweep_.samples);
  });
  if (refusal) {
    point.status = Status::cannot_launch;
    point.reason = *refusal;
    return;
  }
  if (testbed_.now() >= next_clock_reading_) {
    if (const std::optional<Clocks> clocks = testbed_.read_clocks()) sweep_.clocks.push_back(*clocks);
    next_clock_reading_ = testbed_.now() + seconds_between_clock_readings;
  }
  if (restart) point.seconds.clear();
  point.seconds.push_back(point.last_trial.seconds);
  update(point);
  if (pixel_hash_.empty()) pixel_hash_ = point.last_trial.pixel_hash;
  if (point.last_trial.pixel_hash != pixel_hash_) {
    point.status = Status::other_pixels;
    point.reason = fmt::format("its pixel hash is {} and not {}", point.last_trial.pixel_hash, pixel_hash_);
  } else if (std::exchange(point.status, Status::measured) == Status::not_measured) {
    count_lanes(point);
  }
  sweep_.seconds = testbed_.now() - start_;
  if (plan_.on_progress) plan_.on_progress(sweep_);
}

void TrialRunner::update(SweepPoint& point) const {
  if (point.seconds.empty()) return;
  const Estimate time = estimate(point.seconds, pooled_deviation_);
  point.msamples_per_s = static_cast<double>(point.last_trial.samples) / time.seconds / 1e6;
  point.mrays_per_s = static_cast<double>(point.last_trial.rays) / time.seconds / 1e6;
  point.noise = time.noise;
}

void TrialRunner::update_all() {
  pooled_deviation_ = pooled_deviation(sweep_.points);
  for (SweepPoint& point : sweep_.points) update(point);
}

bool TrialRunner::is_slow(const SweepPoint& point) const {
  return point.measured() && point.msamples_per_s * slow_factor < sweep_.points[0].msamples_per_s;
}

Points TrialRunner::needing_trials(const Points& points, const StoppingRule& rule) const {
  const SweepPoint* leader = nullptr;
  for (const std::size_t index : points) {
    const SweepPoint& point = sweep_.points[index];
    if (point.measured() && (leader == nullptr || lead_of(point, *leader) > 0)) leader = &point;
  }
  Points wanting;
  for (const std::size_t index : points) {
    const SweepPoint& point = sweep_.points[index];
    bool wanted = point.status == Status::not_measured;
    if (point.measured() && !is_slow(point) && point.seconds.size() < rule.max_trials) {
      const bool beaten = lead_of(*leader, point) > 0.01 + 4 * noise_between(*leader, point);
      wanted = point.seconds.size() < rule.min_trials || (point.noise > rule.precision && !beaten);
    }
    if (wanted) wanting.push_back(index);
  }
  return wanting;
}

void TrialRunner::compare(const Points& points, const StoppingRule& rule) {
  const std::set distinct(points.begin(), points.end());
  const Points candidates(distinct.begin(), distinct.end());
  for (std::size_t round = 0; round < rule.max_trials; ++round) {
    const bool forget = rule.restart && round == 0;
    Points pending =
        needing_trials(candidates, forget ? StoppingRule{.min_trials = SIZE_MAX, .max_trials = SIZE_MAX} : rule);
    if (pending.empty()) return;
    // A new order each round keeps drift, and what ran just before, from favouring any point.
    if (round > 0) std::shuffle(pending.begin(), pending.end(), order_);
    for (const std::size_t index : pending) {
      if (!(rule.restart && round < rule.min_trials) && out_of_time()) return;
      measure(index, forget);
    }
    update_all();
  }
}

}  // namespace warpath::tune
