#include "host/tune/search.h"

#include <algorithm>

#include "host/tune/statistics.h"

namespace warpath::tune {
namespace {

using Values = std::vector<int>;

constexpr StoppingRule gpu_rule{.min_trials = 2, .max_trials = 4, .precision = 0.0025};
constexpr StoppingRule cpu_rule{.min_trials = 2, .max_trials = 3, .precision = 0.01};
constexpr int warp_lanes = 32;

Choices with(const Choices& base, Choices changes) {
  changes.insert(base.begin(), base.end());
  return changes;
}

Choices without(Choices choices, std::initializer_list<Axis> axes) {
  for (const Axis axis : axes) choices.erase(axis);
  return choices;
}

Values every_value(Axis axis) {
  Values values;
  for (const auto& [name, value] : value_names(axis)) values.push_back(value);
  return values;
}

std::vector<Choices> along(const Choices& base, Axis axis, const Values& values) {
  std::vector<Choices> candidates;
  for (const int value : values) candidates.push_back(with(base, {{axis, value}}));
  return candidates;
}

// The kernels that differ from that of `base` in one respect.
std::vector<Choices> other_kernels(TrialRunner& runner, const Choices& base, Scheduler scheduler) {
  const Values caps = runner.register_caps(base);
  std::vector<Choices> kernels = along(base, Axis::registers, caps);
  const auto add = [&](Axis axis, const Values& values) {
    std::ranges::move(along(base, axis, values), std::back_inserter(kernels));
  };
  if (scheduler == Scheduler::grid || scheduler == Scheduler::cooperative) return kernels;
  if (caps.size() > 1) add(Axis::stack, every_value(Axis::stack));
  if (scheduler != Scheduler::wavefront) add(Axis::bvh, every_value(Axis::bvh));
  return kernels;
}

std::vector<Choices> other_shading_kernels(TrialRunner& runner, const Choices& base) {
  return along(base, Axis::shade_registers, runner.register_caps(base).size() > 1 ? Values{64, 80, 96, 128} : Values{});
}

// Keeps the fastest point so far of one design. Each step times some neighbours, and moves to one that is faster.
class CoordinateDescent {
 public:
  // A start that cannot launch is reported; every step from it then does nothing.
  CoordinateDescent(TrialRunner& runner, const Choices& start) : runner_(runner), current_(runner.add_point(start)) {
    step({current_});
  }

  // They name the scheduler, or else a step could make `auto` take another.
  Choices choices() const {
    const SweepPoint& point = runner_[current_];
    return point.measured() ? with(point.choices, {pick(Axis::scheduler, point.launch.scheduler)}) : point.choices;
  }

  // 0 where the design has no use for the axis.
  int value(Axis axis) const {
    return runner_[current_].settings.contains(axis) ? runner_[current_].settings.at(axis) : 0;
  }

  // Candidates that cannot launch are left out.
  void try_all(const std::vector<Choices>& candidates) {
    if (candidates.empty() || !can_step()) return;
    for (const Choices& candidate : candidates) runner_.precompile(candidate);
    Points points{current_};
    for (const Choices& candidate : candidates) {
      if (!runner_.out_of_time() && runner_.can_launch(candidate)) points.push_back(runner_.add_point(candidate));
    }
    if (points.size() > 1) step(points);
  }

  void vary(Axis axis, const Values& values) {
    if (runner_[current_].settings.contains(axis)) try_all(along(choices(), axis, values));
  }

  void try_neighbours(Axis axis, int distance) { vary(axis, {value(axis) - distance, value(axis) + distance}); }

  // Halves and doubles the value until neither is faster, so that the best lies between two that were measured.
  void bracket(Axis axis) {
    for (int last = 0; last != value(axis);) {
      last = value(axis);
      vary(axis, {last / 2, last * 2});
    }
  }

  void vary_block() { vary(Axis::block, {64, 128, 256, 512, runner_[current_].launch.calculator_block}); }

  // Each of these is another kernel, so they are compiled side by side and timed together.
  void vary_kernel() { try_all(other_kernels(runner_, choices(), runner_[current_].launch.scheduler)); }

  // Two axes at once. The first such grid of a sweep is its heat map.
  void vary_both(Axis across, const Values& columns, Axis down, const Values& rows) {
    if (!can_step()) return;
    HeatMap map{across, down};
    Points points{current_};
    for (const int row : rows) {
      for (const int column : columns) {
        points.push_back(runner_.add_point(with(choices(), {{across, column}, {down, row}})));
        map.cells.push_back({column, row, points.back()});
      }
    }
    if (runner_.sweep().heat_map.cells.empty()) runner_.sweep().heat_map = map;
    step(points);
  }

  // Evenly spaced over a warp, with the present one among them.
  Values threshold_values(Axis axis, int spacing) const {
    Values values;
    for (int lanes = (value(axis) - 1) % spacing + 1; lanes <= warp_lanes; lanes += spacing) values.push_back(lanes);
    return values;
  }

 private:
  bool can_step() { return runner_[current_].measured() && !runner_.out_of_time(); }

  void step(const Points& points) {
    runner_.compare(points, runner_.sweep().machine.is_gpu ? gpu_rule : cpu_rule);
    const SweepPoint& current = runner_[current_];
    for (const std::size_t index : points) {
      const SweepPoint& point = runner_[index];
      const bool gains = point.measured() && lead_of(point, current) > noise_between(point, current);
      if (gains && lead_of(point, runner_[current_]) > 0) current_ = index;
    }
  }

  TrialRunner& runner_;
  std::size_t current_;
};

// For the persistent and the exchange scheduler.
Choices tune_while_while(TrialRunner& runner, Scheduler scheduler) {
  CoordinateDescent descent(runner, {pick(Axis::scheduler, scheduler)});
  descent.vary(Axis::shading_warps, {0, 4, 6, 8, 10, 12});
  // Both thresholds decide how many lanes stand idle, so the best of one depends strongly on the other.
  descent.vary_both(Axis::refill, descent.threshold_values(Axis::refill, 5), Axis::shade,
                    descent.threshold_values(Axis::shade, 6));
  for (const Axis axis : {Axis::leaf, Axis::triangle}) descent.vary(axis, {1, 4, 8, 12, 16});
  descent.vary_kernel();
  descent.vary_block();
  descent.vary(Axis::batch, {32, 64, 128, 512});
  descent.try_neighbours(Axis::shading_warps, 1);
  for (const int step : {2, 1}) {
    for (const Axis axis : {Axis::refill, Axis::shade, Axis::leaf, Axis::triangle}) descent.try_neighbours(axis, step);
  }
  return descent.choices();
}

Choices with_if_if(const Choices& choices) {
  return with(without(choices, {Axis::triangle}), {pick(Axis::loop, Loop::if_if)});
}

Choices tune_if_if(TrialRunner& runner, const Choices& while_while) {
  if (runner.out_of_time()) return with_if_if(while_while);
  CoordinateDescent descent(runner, with_if_if(while_while));
  descent.vary(Axis::leaf, {2, 6, 10, 14, 18});
  for (const int step : {4, 2}) {
    for (const Axis axis : {Axis::refill, Axis::shade}) descent.try_neighbours(axis, step);
  }
  descent.try_neighbours(Axis::leaf, 2);
  return descent.choices();
}

Choices tune_other_scheduler(TrialRunner& runner, Scheduler scheduler) {
  CoordinateDescent descent(runner, {pick(Axis::scheduler, scheduler)});
  descent.bracket(Axis::paths);
  descent.vary(Axis::refill, {1, 8, 16, 20, 24, 28});
  descent.vary_kernel();
  if (scheduler == Scheduler::wavefront) descent.try_all(other_shading_kernels(runner, descent.choices()));
  descent.vary(Axis::shade_block, {64, 128, 256, 512});
  descent.vary_block();
  for (const Axis axis : {Axis::leaf, Axis::triangle}) descent.vary(axis, {4, 8, 12});
  descent.try_all({with_if_if(descent.choices()), with(with_if_if(descent.choices()), {{Axis::leaf, 12}})});
  descent.vary(Axis::shade, {1, 8, 16, 24});
  descent.vary(Axis::batch, {32, 128});
  descent.bracket(Axis::paths);
  return descent.choices();
}

// From `fewest` warps an SM up to all that fit.
void measure_occupancy_curve(TrialRunner& runner, const Choices& tuned, int fewest) {
  // The exchange scheduler shares paths only within a block, so it keeps to one, in which all warps do all work.
  const bool is_exchange = tuning_of(tuned).scheduler == Scheduler::exchange;
  Choices full = without(tuned, {Axis::block, Axis::blocks_per_sm});
  if (is_exchange) full[Axis::shading_warps] = 0;
  if (runner.out_of_time() || !runner.can_launch(full)) return;
  Points points{runner.add_point(full)};
  const int max_warps = runner[points[0]].launch.block * runner[points[0]].launch.blocks_per_sm / warp_lanes;
  for (const int warps : {1, 2, 4, 8, 12, 16, 20, 24, 28, 32, 40, 48, 56}) {
    const int block_warps = is_exchange ? warps : std::min(warps, 4);
    const Choices point =
        with(full, {{Axis::block, block_warps * warp_lanes}, {Axis::blocks_per_sm, warps / block_warps}});
    if (warps >= fewest && warps < max_warps && runner.can_launch(point)) points.push_back(runner.add_point(point));
  }
  runner.compare(points, {.min_trials = 1, .max_trials = 2, .precision = gpu_rule.precision});
}

// Thresholds count lanes, so they shrink with the lanes that are used.
Choices half_filled(const SweepPoint& point) {
  Choices choices = with(point.choices, {{Axis::lanes, warp_lanes / 2}});
  for (const Axis axis : {Axis::refill, Axis::shade, Axis::leaf, Axis::triangle}) {
    if (point.settings.contains(axis)) choices[axis] = (point.settings.at(axis) + 1) / 2;
  }
  return choices;
}

Choices tune_half_filled(TrialRunner& runner, const Choices& tuned) {
  const Choices scaled = half_filled(runner[runner.add_point(tuned)]);
  CoordinateDescent descent(runner, with(tuned, {{Axis::lanes, warp_lanes / 2}}));
  descent.try_all({scaled, with(scaled, {{Axis::refill, runner[runner.add_point(tuned)].launch.refill}})});
  return descent.choices();
}

}  // namespace

void precompile_for_search(TrialRunner& runner) {
  runner.precompile({});
  for (const Scheduler scheduler :
       {Scheduler::exchange, Scheduler::persistent, Scheduler::wavefront, Scheduler::grid}) {
    const Choices base{pick(Axis::scheduler, scheduler)};
    runner.precompile(base);
    for (const Choices& kernel : other_kernels(runner, base, scheduler)) runner.precompile(kernel);
    for (const Choices& kernel : other_shading_kernels(runner, base)) runner.precompile(kernel);
    if (scheduler != Scheduler::exchange) runner.precompile(with_if_if(base));
  }
}

void search_gpu(TrialRunner& runner, double seconds) {
  const Scheduler first = runner[0].launch.scheduler;
  const Scheduler second = first == Scheduler::exchange ? Scheduler::persistent : Scheduler::exchange;
  runner.set_deadline(0.3 * seconds);
  std::vector<Choices> curves{tune_while_while(runner, first)};
  runner.set_deadline(0.36 * seconds);
  measure_occupancy_curve(runner, curves[0], 1);
  runner.set_deadline(0.58 * seconds);
  curves.push_back(tune_while_while(runner, second));
  const Choices tuned = curves[first == Scheduler::persistent ? 0 : 1];
  curves.erase(curves.begin());
  runner.set_deadline(0.63 * seconds);
  curves.push_back(tune_if_if(runner, tuned));
  for (const auto& [scheduler, share] :
       {std::pair(Scheduler::wavefront, 0.78), {Scheduler::cooperative, 0.84}, {Scheduler::grid, 0.9}}) {
    runner.set_deadline(share * seconds);
    curves.push_back(tune_other_scheduler(runner, scheduler));
  }
  runner.set_deadline(seconds);
  if (runner.out_of_time()) return;
  runner.compare({runner.add_point({{Axis::classic, 1}})}, gpu_rule);
  curves.insert(curves.begin(), tune_half_filled(runner, tuned));
  const std::vector<int> caps = runner.register_caps(without(tuned, {Axis::registers, Axis::block}));
  if (!caps.empty()) {
    for (const int cap : {std::ranges::min(caps), std::ranges::max(caps)}) {
      curves.push_back(with(tuned, {{Axis::registers, cap}}));
    }
  }
  for (const Choices& curve : curves) measure_occupancy_curve(runner, curve, 8);
}

void search_cpu(TrialRunner& runner, double seconds) {
  CoordinateDescent descent(runner, {});
  Values threads;
  for (int count = descent.value(Axis::threads); count > 0 && threads.size() < 4; count /= 2) threads.push_back(count);
  runner.set_deadline(0.8 * seconds);
  descent.vary_both(Axis::bvh, every_value(Axis::bvh), Axis::threads, threads);
  runner.set_deadline(seconds);
  descent.vary(Axis::builder, {static_cast<int>(TreeBuilder::sah), static_cast<int>(TreeBuilder::sbvh)});
}

}  // namespace warpath::tune
