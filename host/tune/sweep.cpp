#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/ranges.h>

#include <warpath/error.h>
#include <warpath/sweep.h>

#include "host/system/shell_command.h"
#include "host/tune/search.h"

namespace warpath {
namespace tune {
namespace {

constexpr double gpu_search_seconds = 35;
constexpr double cpu_search_seconds = 10;
constexpr double share_before_confirming = 0.85;

void measure_product(TrialRunner& runner, const SweepPlan& plan) {
  std::vector<Choices> product(1);
  std::vector<Axis> longest_first;
  for (const auto& [axis, values] : plan.axes) {
    for (const Choices& start : std::exchange(product, {})) {
      for (const int value : values) product.emplace_back(start)[axis] = value;
    }
    const auto shorter = [&](Axis other) { return plan.axes.at(other).size() < values.size(); };
    longest_first.insert(std::ranges::find_if(longest_first, shorter), axis);
  }
  HeatMap& map = runner.sweep().heat_map;
  map.across = longest_first[0];
  if (longest_first.size() > 1) map.down = longest_first[1];
  for (const Choices& choices : product) runner.precompile(choices);
  Points points{0};
  for (const Choices& choices : product) {
    points.push_back(runner.add_point(choices));
    map.cells.push_back({choices.at(map.across), map.down ? choices.at(*map.down) : 0, points.back()});
  }
  runner.compare(points, {.min_trials = 3, .max_trials = 8, .precision = runner.sweep().machine.is_gpu ? 0.002 : 0.02});
}

void add_calculator_point(TrialRunner& runner) {
  const SweepPoint* best = fastest(runner.sweep());
  if (best == nullptr || best->launch.calculator_block == 0) return;
  Choices choices = best->choices;
  choices.erase(Axis::blocks_per_sm);
  choices[Axis::block] = best->launch.calculator_block;
  runner.sweep().calculator = runner.add_point(choices);
}

// The leaders, and every point that the findings will compare with the best.
std::set<std::size_t> finalists(TrialRunner& runner, std::size_t leaders) {
  add_calculator_point(runner);
  const Sweep& sweep = runner.sweep();
  Points ranked(sweep.points.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::erase_if(ranked, [&](std::size_t index) { return !runner[index].measured(); });
  std::ranges::sort(ranked, std::greater(), [&](std::size_t index) { return runner[index].msamples_per_s; });
  ranked.resize(std::min(ranked.size(), leaders));

  std::set<std::size_t> points(ranked.begin(), ranked.end());
  points.insert({0, sweep.calculator.value_or(0)});
  std::vector<Choices> designs{persistent_while_while()};
  for (const auto& [name, scheduler] : value_names(Axis::scheduler)) designs.push_back({{Axis::scheduler, scheduler}});
  for (const Choices& design : designs) {
    if (const SweepPoint* best = fastest(sweep, design)) points.insert(best - sweep.points.data());
  }
  return points;
}

// Times the best points again. If that drops them below another point, that one is timed again too.
void confirm_leaders(TrialRunner& runner) {
  const bool is_gpu = runner.sweep().machine.is_gpu;
  const StoppingRule rule = is_gpu ? StoppingRule{4, 12, 0.001, true} : StoppingRule{3, 5, 0.01, true};
  std::set<std::size_t> remeasured;
  for (int round = 0; round < (is_gpu ? 4 : 2); ++round) {
    Points points;
    for (const std::size_t index : finalists(runner, round > 0 ? 1 : is_gpu ? 6 : 2)) {
      if (remeasured.insert(index).second) points.push_back(index);
    }
    if (points.empty()) return;
    runner.compare(points, rule);
  }
}

void run_plan(TrialRunner& runner, const SweepPlan& plan) {
  if (plan.axes.empty() && runner.sweep().machine.is_gpu) precompile_for_search(runner);
  runner.start();
  const bool is_gpu = runner.sweep().machine.is_gpu;
  const double guided_limit = is_gpu ? gpu_search_seconds : cpu_search_seconds;
  const double limit = plan.time_limit.value_or(plan.axes.empty() ? guided_limit : HUGE_VAL);
  runner.set_deadline(share_before_confirming * limit);
  if (plan.axes.empty()) {
    (is_gpu ? search_gpu : search_cpu)(runner, share_before_confirming * limit);
  } else {
    measure_product(runner, plan);
  }
  const bool cut_short = runner.cut_short();
  runner.set_deadline(limit);
  confirm_leaders(runner);
  runner.sweep().ending = cut_short ? Sweep::Ending::time_limit : Sweep::Ending::complete;
}

}  // namespace
}  // namespace tune

void validate(const SweepPlan& plan) {
  validate(Plan{.samples = plan.samples.value_or(1), .time_limit = plan.time_limit});
  double points = 1;
  for (const auto& [axis, values] : plan.axes) {
    if (values.empty()) throw Error(fmt::format("`{}`: it has no values; give at least one", setting_of(axis)));
    points *= static_cast<double>(values.size());
  }
  if (points > max_sweep_points) {
    throw Error(fmt::format("the axes make {:.0f} points, and a sweep has at most {}; give fewer values, or no axis",
                            points, max_sweep_points));
  }
}

Sweep run_sweep(Testbed& testbed, const SweepPlan& plan) {
  validate(plan);
  Sweep sweep{.machine = testbed.machine(), .scene = plan.scene};
  sweep.command = shell_command(plan.command);
  const double start = testbed.now();
  tune::TrialRunner runner(testbed, plan, sweep);
  try {
    tune::run_plan(runner, plan);
  } catch (const tune::Cancelled&) {
    sweep.ending = Sweep::Ending::cancelled;
  } catch (const Error& error) {
    if (sweep.points.empty() || sweep.points[0].seconds.empty()) throw;
    sweep.ending = Sweep::Ending::failed;
    sweep.failure = error.what();
  }
  sweep.seconds = testbed.now() - start;
  return sweep;
}

const SweepPoint* fastest(const Sweep& sweep, const Choices& having) {
  const SweepPoint* best = nullptr;
  for (const SweepPoint& point : sweep.points) {
    if (!point.measured() || !std::ranges::includes(point.settings, having)) continue;
    if (best == nullptr || point.msamples_per_s > best->msamples_per_s) best = &point;
  }
  return best;
}

std::string fault_of(const Sweep& sweep) {
  if (!sweep.failure.empty()) return sweep.failure;
  for (const SweepPoint& point : sweep.points) {
    if (point.status != SweepPoint::Status::other_pixels) continue;
    return fmt::format("{} gave other pixels: {}; no tuning may change a bit, so report this as a fault",
                       point.choices.empty() ? "the default launch" : options_of(point.choices), point.reason);
  }
  return {};
}

std::string command_of(const Sweep& sweep, const SweepPoint& point) {
  Choices choices = point.choices;
  // A sweep's own --threads is not in its command.
  if (point.settings.contains(Axis::threads)) choices[Axis::threads] = point.settings.at(Axis::threads);
  return fmt::format("{} --spp {} --benchmark --profile none{}{}", sweep.command, sweep.samples,
                     choices.empty() ? "" : " ", options_of(choices));
}

}  // namespace warpath
