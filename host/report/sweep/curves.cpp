// Throughput against occupancy, or against threads on the CPU, as SVG. A curve joins points that differ in nothing
// else.
#include <algorithm>

#include <fmt/format.h>

#include <warpath/sweep.h>

#include "host/report/plot.h"

namespace warpath {
namespace tune {
namespace {

struct Curve {
  Choices settings;
  std::map<double, double> rates;  // by the value along the axis
  double peak = 0;
  std::string label;
};

std::vector<Curve> find_curves(const Sweep& sweep) {
  std::map<Choices, Curve> groups;
  for (const SweepPoint& point : sweep.points) {
    if (!point.measured()) continue;
    Choices settings = point.settings;
    for (const Axis axis : {Axis::block, Axis::blocks_per_sm, Axis::threads}) settings.erase(axis);
    Curve& curve = groups.try_emplace(settings, Curve{settings}).first->second;
    double& rate = curve.rates[sweep.machine.is_gpu ? 100 * point.launch.occupancy : point.launch.sms];
    rate = std::max(rate, point.msamples_per_s);
    curve.peak = std::max(curve.peak, rate);
  }
  std::vector<Curve> curves;
  curves.reserve(groups.size());
  for (const auto& [settings, curve] : groups) curves.push_back(curve);
  // A guided search leaves many short curves, which are shown only if there are no longer ones.
  const auto length = [](const Curve& curve) { return std::min<std::size_t>(curve.rates.size(), 4); };
  std::ranges::sort(curves, std::greater(), [&](const Curve& curve) { return std::pair(length(curve), curve.peak); });
  while (curves.size() > report::max_series || (!curves.empty() && length(curves.back()) < length(curves.front()))) {
    curves.pop_back();
  }
  return curves;
}

// Names each curve by its scheduler, and by those settings that tell it from another of the same name.
void label(std::vector<Curve>& curves) {
  for (const Axis axis : all_axes()) {
    const auto text = [axis](const Curve& curve) -> std::string {
      if (!curve.settings.contains(axis)) return "";
      std::string value = spell(axis, curve.settings.at(axis));
      if (axis == Axis::scheduler) return value;
      if (axis == Axis::classic) return ", classic";
      return value_names(axis).empty() || axis == Axis::stack ? fmt::format(", {} {}", name_of(axis), value)
                                                              : ", " + value;
    };
    std::map<std::string, std::set<std::string>> variants;
    for (const Curve& curve : curves) variants[curve.label].insert(text(curve));
    for (Curve& curve : curves) {
      if (axis == Axis::scheduler || variants[curve.label].size() > 1) curve.label += text(curve);
    }
  }
}

}  // namespace
}  // namespace tune

std::string sweep_svg(const Sweep& sweep) {
  std::vector<tune::Curve> curves = tune::find_curves(sweep);
  tune::label(curves);
  const std::string title = std::filesystem::path(sweep.scene).filename().string() + " on " + sweep.machine.device;
  const report::PlotAxis occupancy{.title = "Theoretical occupancy", .unit = "%", .min_step = 1};
  const report::PlotAxis threads{.title = "Threads", .min_step = 1};
  report::Plot plot{title, sweep.machine.is_gpu ? occupancy : threads, {"Msamples/s"}};
  for (const tune::Curve& curve : curves) {
    report::Series& series = plot.series.emplace_back(curve.label);
    for (const auto& [position, rate] : curve.rates) series.points.push_back({position, rate});
  }
  return report::draw_plots({&plot, 1});
}

}  // namespace warpath
