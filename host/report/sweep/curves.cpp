// Throughput against occupancy, or against threads on the CPU, as SVG. A curve joins points that differ in nothing
// else.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "host/report/sweep/findings.h"

namespace warpath {
namespace tune {
namespace {

constexpr double plot_width = 560;
constexpr double plot_height = 360;

// Okabe and Ito's colours, which readers with colour blindness can tell apart, with grey for their yellow.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"};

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
  // Short curves are by-products of a search, and are shown only if there is nothing longer.
  const auto length = [](const Curve& curve) { return std::min<std::size_t>(curve.rates.size(), 4); };
  std::ranges::sort(curves, std::greater(), [&](const Curve& curve) { return std::pair(length(curve), curve.peak); });
  while (curves.size() > colours.size() || (!curves.empty() && length(curves.back()) < length(curves.front()))) {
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

// From zero, in round steps.
struct Scale {
  double step = 1;
  int steps = 1;

  Scale(double highest, double least_step) {
    const double decade = std::pow(10.0, std::floor(std::log10(highest / 8)));
    for (const double multiple : {10, 5, 2, 1}) {
      if (highest / (multiple * decade) <= 8) step = std::max(least_step, multiple * decade);
    }
    steps = static_cast<int>(std::ceil(highest / step));
  }

  double share(double value) const { return value / (step * steps); }
};

std::string draw_axes(const Scale& across, const Scale& up, bool is_gpu) {
  std::string svg;
  for (int tick = 0; tick <= across.steps; ++tick) {
    svg += fmt::format(
        "<path d='M{0:.1f} 0V{1}' stroke='#ddd'/><text x='{0:.1f}' y='{2}' text-anchor='middle'>{3:g}{4}</text>\n",
        plot_width * tick / across.steps, plot_height, plot_height + 18, tick * across.step, is_gpu ? "%" : "");
  }
  for (int tick = 0; tick <= up.steps; ++tick) {
    svg += fmt::format(
        "<path d='M0 {0:.1f}H{1}' stroke='#ddd'/><text x='-8' y='{0:.1f}' dy='4' text-anchor='end'>{2:g}</text>\n",
        plot_height - plot_height * tick / up.steps, plot_width, tick * up.step);
  }
  return svg + fmt::format(
                   "<text x='{}' y='{}' text-anchor='middle'>{}</text>\n"
                   "<text transform='translate(-52 {}) rotate(-90)' text-anchor='middle'>Msamples/s</text>\n",
                   plot_width / 2, plot_height + 42, is_gpu ? "Theoretical occupancy" : "Threads", plot_height / 2);
}

std::string draw_curves(const std::vector<Curve>& curves, bool is_gpu) {
  if (curves.empty()) return {};
  double widest = 1;
  double highest = 0;
  for (const Curve& curve : curves) {
    widest = std::max(widest, curve.rates.rbegin()->first);
    highest = std::max(highest, curve.peak);
  }
  const Scale across(widest, 1);
  const Scale up(highest, 0);
  std::string svg = draw_axes(across, up, is_gpu);
  for (std::size_t i = 0; i < curves.size(); ++i) {
    svg += fmt::format(
        "<g class='curve' fill='{0}'><rect x='{1}' y='{2}' width='14' height='4'/>"
        "<text x='{1}' y='{2}' dx='20' dy='6' fill='black'>{3}</text>\n",
        colours.at(i), plot_width + 20, 22 * i + 4, curves[i].label);
    std::string line;
    for (const auto& [position, rate] : curves[i].rates) {
      const double x = plot_width * across.share(position);
      const double y = plot_height * (1 - up.share(rate));
      line += fmt::format("{:.1f},{:.1f} ", x, y);
      svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3.5'><title>{}</title></circle>\n", x, y, rate_text(rate));
    }
    svg += fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/></g>\n", line, colours.at(i));
  }
  return svg;
}

}  // namespace
}  // namespace tune

std::string sweep_svg(const Sweep& sweep) {
  std::vector<tune::Curve> curves = tune::find_curves(sweep);
  tune::label(curves);
  const std::string title = std::filesystem::path(sweep.scene).filename().string() + " on " + sweep.machine.device;
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='1000' height='460' viewBox='0 0 1000 460' "
      "font-family='sans-serif' font-size='13'>\n<rect width='1000' height='460' fill='white'/>\n"
      "<g transform='translate(72 44)'><text y='-18' font-weight='bold'>{}</text>\n{}</g></svg>\n",
      tune::escape_markup(title), tune::draw_curves(curves, sweep.machine.is_gpu));
}

}  // namespace warpath
