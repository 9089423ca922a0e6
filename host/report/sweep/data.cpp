// The report for programs: JSON, and CSV with the same fields.
#include <algorithm>
#include <array>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <warpath/version.h>

#include "host/report/json_text.h"
#include "host/report/sweep/findings.h"
#include "host/tune/search.h"

namespace warpath {
namespace tune {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

template <typename Value>
Json known_if(bool known, const Value& value) {
  return known ? Json(value) : Json();
}

void add_settings(const SweepPoint& point, Json& json) {
  for (const Axis axis : all_axes()) {
    const Choices& source = axis == Axis::registers ? point.choices : point.settings;
    std::string key = axis == Axis::registers ? "register_cap" : name_of(axis);
    std::ranges::replace(key, '-', '_');
    Json& value = json[key];
    if (axis == Axis::classic) {
      value = source.contains(axis);
    } else if (source.contains(axis)) {
      value = value_names(axis).empty() ? Json(source.at(axis)) : Json(spell(axis, source.at(axis)));
    }
  }
}

// Every point has every field; one that does not apply is null.
Json describe(const Sweep& sweep, const SweepPoint* point) {
  if (point == nullptr) return {};
  constexpr std::array statuses{"not measured", "measured", "cannot launch", "other pixels"};
  Json json{{"status", statuses.at(static_cast<std::size_t>(point->status))}};
  add_settings(*point, json);
  const bool timed = !point->seconds.empty();
  json["msamples_per_s"] = known_if(timed, point->msamples_per_s);
  json["mrays_per_s"] = known_if(timed, point->mrays_per_s);
  json["noise"] = known_if(timed, point->noise);
  json["trials"] = point->seconds.size();

  const LaunchReport& launch = point->launch;
  const bool on_gpu = launch.registers > 0;
  json["kernel"] = known_if(!launch.kernel.empty(), launch.kernel);
  json["registers"] = known_if(on_gpu, launch.registers);
  json["spill_bytes"] = known_if(on_gpu, launch.spill_bytes);
  json["shared_bytes"] = known_if(on_gpu, launch.shared_bytes);
  json["resident_blocks"] = known_if(on_gpu, launch.blocks_per_sm);
  json["occupancy"] = known_if(on_gpu, launch.occupancy);
  json["limiter"] = known_if(on_gpu, launch.limiter);
  const LaneUse lanes = point->lanes.value_or(LaneUse{});
  for (const auto& [name, share] : {std::pair("traversal", lanes.traversal), std::pair("nodes", lanes.nodes),
                                    std::pair("triangles", lanes.triangles), std::pair("shading", lanes.shading)}) {
    json["lane_utilization"][name] = known_if(point->lanes.has_value(), share);
  }
  json["idle_tail"] = known_if(timed, point->last_trial.idle_tail);
  json["pixel_hash"] = known_if(timed, point->last_trial.pixel_hash);
  json["reason"] = known_if(!point->reason.empty(), point->reason);
  json["command"] = command_of(sweep, *point);
  return json;
}

Json compare(const SweepPoint* point, const SweepPoint* best) {
  if (point == nullptr || best == nullptr || !point->measured()) return {};
  return {{"slower_by", shortfall(*point, *best)}, {"tie", tied(*point, *best)}};
}

Json describe_clocks(const Sweep& sweep) {
  const std::optional<ClockRange> range = clock_range(sweep);
  if (!range) return {};
  return {{"lowest_sm_mhz", range->lowest_sm},
          {"highest_sm_mhz", range->highest_sm},
          {"max_sm_mhz", sweep.machine.max_sm_megahertz},
          {"lowest_memory_mhz", range->lowest_memory},
          {"highest_memory_mhz", range->highest_memory},
          {"throttling", range->throttling}};
}

// A spreadsheet would run text that starts like a formula, as every option's name does.
std::string csv_field(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  const auto& text = value.get_ref<const std::string&>();
  std::string quoted = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string csv_line(const Json& point, bool heads) {
  std::vector<std::string> fields;
  for (const auto& field : point.items()) {
    // A plain value is its own only item, with an empty key; but null has none.
    if (field.value().is_null()) fields.push_back(heads ? field.key() : "");
    for (const auto& part : field.value().items()) {
      fields.push_back(heads ? field.key() + (part.key().empty() ? "" : "_") + part.key() : csv_field(part.value()));
    }
  }
  return fmt::format("{}\n", fmt::join(fields, ","));
}

}  // namespace
}  // namespace tune

std::string sweep_json(const Sweep& sweep) {
  using namespace tune;
  constexpr std::array endings{"running", "complete", "time-limit", "interrupted", "failed"};
  const std::string fault = fault_of(sweep);
  const SweepPoint* best = fastest(sweep);
  const SweepPoint* standard = sweep.points.data();
  const SweepPoint* tuned = fastest(sweep, persistent_while_while());
  Json json{{"format", "warpath sweep"}, {"version", format_version}, {"build", build_name()}, {"scene", sweep.scene}};
  json["device"] = sweep.machine.device;
  json["driver"] = known_if(!sweep.machine.driver.empty(), sweep.machine.driver);
  json["clocks"] = describe_clocks(sweep);
  json["spp"] = sweep.samples;
  json["ending"] = endings.at(static_cast<std::size_t>(sweep.ending));
  json["error"] = known_if(!fault.empty(), fault);
  json["seconds"] = {{"total", sweep.seconds}, {"build", sweep.build_seconds}};
  json["findings"] = findings_of(sweep);
  json["best"] = describe(sweep, best);
  json["default"] = describe(sweep, standard);
  json["default_against_best"] = compare(standard, best);
  json["best_persistent_while_while"] = describe(sweep, tuned);
  json["default_against_best_persistent_while_while"] = compare(standard, tuned);
  json["calculator"] = describe(sweep, calculator_point(sweep));
  json["calculator_against_best"] = compare(calculator_point(sweep), best);
  for (const auto& [name, scheduler] : value_names(Axis::scheduler)) {
    if (scheduler == static_cast<int>(Scheduler::automatic)) continue;
    json["best_by_scheduler"][name] = describe(sweep, fastest(sweep, {{Axis::scheduler, scheduler}}));
  }
  Json& points = json["points"] = Json::array();
  for (const SweepPoint& point : sweep.points) points.push_back(describe(sweep, &point));
  return json_text(json) + "\n";
}

std::string sweep_csv(const Sweep& sweep) {
  const SweepPoint blank;
  std::string text = tune::csv_line(tune::describe(sweep, &blank), true);
  for (const SweepPoint& point : sweep.points) text += tune::csv_line(tune::describe(sweep, &point), false);
  return text;
}

}  // namespace warpath
