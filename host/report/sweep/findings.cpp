// A sweep's findings as sentences, and its points as a table.
#include "host/report/sweep/findings.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "host/tune/search.h"

namespace warpath {
namespace tune {
namespace {

using Status = SweepPoint::Status;
using Row = std::vector<std::string>;

std::string percent(double share, int decimals = 1) { return fmt::format("{:.{}f}%", 100 * share, decimals); }
std::string label(const SweepPoint& point) { return point.choices.empty() ? "the default" : options_of(point.choices); }

std::string speed(const SweepPoint& point) {
  return fmt::format("{} Msamples/s +-{}", rate_text(point.msamples_per_s), percent(point.noise));
}

std::string against(const SweepPoint& point, const SweepPoint& best, std::string_view name = "the best") {
  if (&point == &best) return fmt::format("it is {}", name);
  if (tied(point, best)) return fmt::format("a tie with {}", name);
  const double loss = shortfall(point, best);
  return fmt::format("{} {} than {}", percent(std::abs(loss)), loss > 0 ? "slower" : "faster", name);
}

std::string describe_machine(const Sweep& sweep) {
  std::string text = sweep.machine.device;
  if (!sweep.machine.driver.empty()) text += ", driver " + sweep.machine.driver;
  if (const std::optional<ClockRange> clocks = clock_range(sweep)) {
    text += fmt::format(", SM clock {}-{} MHz of {}, memory clock {} MHz, throttling: {}", clocks->lowest_sm,
                        clocks->highest_sm, sweep.machine.max_sm_megahertz, clocks->highest_memory,
                        clocks->throttling.empty() ? "none" : fmt::format("{}", fmt::join(clocks->throttling, ", ")));
  } else if (sweep.machine.is_gpu) {
    text += ", clocks unknown (NVML gave none)";
  }
  return fmt::format("{}; {} points at {} spp in {:.1f} s, {:.1f} s of them building BVHs", text, sweep.points.size(),
                     sweep.samples, sweep.seconds, sweep.build_seconds);
}

void compare_designs(const Sweep& sweep, const SweepPoint& best, Row& lines) {
  const SweepPoint& standard = sweep.points[0];
  const SweepPoint* tuned = fastest(sweep, persistent_while_while());
  if (standard.measured()) lines.push_back(fmt::format("Default: {}; {}", speed(standard), against(standard, best)));
  if (standard.measured() && tuned != nullptr) {
    lines.push_back(fmt::format("Best persistent while-while: {} with {}; the default: {}", speed(*tuned),
                                label(*tuned), against(standard, *tuned, "that point")));
  }
  Row schedulers;
  for (const auto& [name, scheduler] : value_names(Axis::scheduler)) {
    if (const SweepPoint* point = fastest(sweep, {{Axis::scheduler, scheduler}})) {
      schedulers.push_back(
          fmt::format("Best {}: {} with {}; {}", name, speed(*point), label(*point), against(*point, best)));
    }
  }
  if (schedulers.size() > 1) lines.insert(lines.end(), schedulers.begin(), schedulers.end());
  if (const SweepPoint* point = calculator_point(sweep)) {
    lines.push_back(fmt::format("The occupancy calculator's choice, {} x {} threads an SM ({}): {}; {}",
                                point->launch.blocks_per_sm, point->launch.block, percent(point->launch.occupancy, 0),
                                speed(*point), against(*point, best)));
  }
}

Row gpu_cells(const SweepPoint& point) {
  const LaunchReport& launch = point.launch;
  return {std::to_string(launch.spill_bytes),
          std::to_string(launch.shared_bytes),
          percent(launch.occupancy, 0),
          launch.limiter,
          point.lanes ? percent(point.lanes->traversal, 0) : "-",
          point.lanes ? percent(point.lanes->shading, 0) : "-"};
}

std::string remarks(const Sweep& sweep, const SweepPoint& point, const SweepPoint* best) {
  Row words;
  if (point.status == Status::other_pixels) words.emplace_back("OTHER PIXELS");
  if (point.measured() && tied(point, *best)) words.emplace_back(&point == best ? "best" : "tie");
  if (&point == sweep.points.data()) words.emplace_back("default");
  if (&point == calculator_point(sweep)) words.emplace_back("calculator");
  return fmt::format("{}", fmt::join(words, ", "));
}

void append(Row& row, const Row& more) { row.insert(row.end(), more.begin(), more.end()); }

}  // namespace

const SweepPoint* calculator_point(const Sweep& sweep) {
  return sweep.calculator && sweep.points[*sweep.calculator].measured() ? &sweep.points[*sweep.calculator] : nullptr;
}

double shortfall(const SweepPoint& point, const SweepPoint& best) {
  return 1 - point.msamples_per_s / best.msamples_per_s;
}

std::optional<ClockRange> clock_range(const Sweep& sweep) {
  if (sweep.clocks.empty()) return std::nullopt;
  const auto [slowest, quickest] = std::ranges::minmax(sweep.clocks, {}, &Clocks::sm_megahertz);
  const auto [lowest, highest] = std::ranges::minmax(sweep.clocks, {}, &Clocks::memory_megahertz);
  ClockRange range{slowest.sm_megahertz, quickest.sm_megahertz, lowest.memory_megahertz, highest.memory_megahertz};
  for (const Clocks& clocks : sweep.clocks) range.throttling.insert(clocks.throttling.begin(), clocks.throttling.end());
  return range;
}

Table tabulate(const Sweep& sweep) {
  Table table;
  for (const SweepPoint& point : sweep.points) {
    if (point.measured() || point.status == Status::other_pixels) table.points.push_back(&point);
  }
  std::ranges::sort(table.points, std::greater(), &SweepPoint::msamples_per_s);
  table.rows.resize(table.points.size());
  for (const Axis axis : all_axes()) {
    Row column;
    for (const SweepPoint* point : table.points) {
      column.push_back(point->settings.contains(axis) ? spell(axis, point->settings.at(axis)) : "-");
    }
    const bool varies = std::ranges::adjacent_find(column, std::not_equal_to()) != column.end();
    if (!varies && axis != (sweep.machine.is_gpu ? Axis::registers : Axis::threads)) continue;
    table.heads.push_back(name_of(axis));
    for (std::size_t row = 0; row < column.size(); ++row) table.rows[row].push_back(column[row]);
  }
  append(table.heads, {"Msamples/s", "Mrays/s", "noise"});
  if (sweep.machine.is_gpu) append(table.heads, {"spill", "shared", "occupancy", "limiter", "tracing", "shading"});
  append(table.heads, {"tail", ""});
  const SweepPoint* best = fastest(sweep);
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const SweepPoint& point = *table.points[row];
    append(table.rows[row], {rate_text(point.msamples_per_s), rate_text(point.mrays_per_s), percent(point.noise)});
    if (sweep.machine.is_gpu) append(table.rows[row], gpu_cells(point));
    append(table.rows[row], {percent(point.last_trial.idle_tail), remarks(sweep, point, best)});
  }
  return table;
}

Row refusals_of(const Sweep& sweep) {
  Row lines;
  for (const SweepPoint& point : sweep.points) {
    if (point.status != Status::cannot_launch && point.status != Status::other_pixels) continue;
    lines.push_back(fmt::format("{} {}: {}", label(point),
                                point.status == Status::cannot_launch ? "cannot launch" : "gave other pixels",
                                point.reason));
  }
  return lines;
}

std::string rate_text(double rate) {
  return rate >= 1000 ? fmt::format("{:.0f}", rate) : fmt::format("{:#.4g}", std::min(rate, 999.9));
}

}  // namespace tune

std::vector<std::string> findings_of(const Sweep& sweep) {
  std::vector<std::string> lines{tune::describe_machine(sweep)};
  if (const SweepPoint* best = fastest(sweep)) {
    lines.push_back(fmt::format("Best: {} with {}", tune::speed(*best), tune::label(*best)));
    tune::compare_designs(sweep, *best, lines);
  }
  const std::string fault = fault_of(sweep);
  if (!fault.empty()) {
    lines.push_back("The sweep failed: " + fault);
  } else if (fastest(sweep) != nullptr) {
    lines.push_back("Every trial gave the pixel hash " + sweep.points[0].last_trial.pixel_hash);
  }
  if (sweep.ending == Sweep::Ending::running) lines.emplace_back("The sweep had not ended when this was written");
  if (sweep.ending == Sweep::Ending::cancelled) lines.emplace_back("The sweep was interrupted");
  if (sweep.ending == Sweep::Ending::time_limit)
    lines.emplace_back("The time limit ended the sweep before all trials had run");
  return lines;
}

std::vector<std::string> sweep_table(const Sweep& sweep) {
  tune::Table table = tune::tabulate(sweep);
  table.rows.insert(table.rows.begin(), table.heads);
  std::vector<std::string> lines(table.rows.size());
  for (std::size_t column = 0; column + 1 < table.heads.size(); ++column) {
    std::size_t width = 0;
    for (const tune::Row& row : table.rows) width = std::max(width, row[column].size());
    for (std::size_t row = 0; row < lines.size(); ++row) {
      lines[row] += fmt::format("{}{:>{}}", column == 0 ? "" : " ", table.rows[row][column], width);
    }
  }
  for (std::size_t row = 0; row < lines.size(); ++row) {
    if (!table.rows[row].back().empty()) lines[row] += "  " + table.rows[row].back();
  }
  tune::append(lines, tune::refusals_of(sweep));
  return lines;
}

}  // namespace warpath
