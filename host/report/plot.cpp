#include "host/report/plot.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "host/report/markup.h"

namespace warpath::report {
namespace {

// In pixels. The margins surround the area that holds the data.
constexpr double area_width = 480;
constexpr double area_height = 360;
constexpr double left_margin = 72;
constexpr double top_margin = 44;
constexpr double bottom_margin = 56;
constexpr double letter_width = 8;  // an upper estimate for ordinary text

// Okabe and Ito's colours, which readers with colour blindness can tell apart, with grey for their yellow.
constexpr std::array<const char*, max_series> colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                      "#e69f00", "#56b4e9", "#000000", "#999999"};

bool can_show(const PlotAxis& axis, double value) {
  return std::isfinite(value) && (axis.logarithmic ? value > 0 : value >= 0);
}

struct Tick {
  double value;
  bool labelled = true;
};

// An axis's range and ticks, fitted to the values.
class Scale {
 public:
  Scale(const PlotAxis& axis, std::vector<double> values) : logarithmic_(axis.logarithmic) {
    std::erase_if(values, [&](double value) { return !can_show(axis, value) || value == 0; });
    if (values.empty()) values.push_back(1);
    const auto [lowest, highest] = std::ranges::minmax(values);
    logarithmic_ ? fit_decades(lowest, highest) : fit_steps(highest, axis.min_step);
  }

  const std::vector<Tick>& ticks() const { return ticks_; }

  // From 0 at the start of the axis to 1 at its end.
  double fraction(double value) const { return ((logarithmic_ ? std::log10(value) : value) - low_) / (high_ - low_); }

 private:
  void fit_decades(double lowest, double highest) {
    const auto first = static_cast<int>(std::floor(std::log10(lowest)));
    const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(highest))));
    for (int decade = first; decade <= last; decade += 1 + (last - first) / 12) {
      const int multiples = decade < last && last - first < 8 ? 9 : 1;
      for (int multiple = 1; multiple <= multiples; ++multiple) {
        ticks_.push_back({multiple * std::pow(10.0, decade), multiple == 1});
      }
    }
    low_ = first;
    high_ = last;
  }

  void fit_steps(double highest, double min_step) {
    constexpr double max_steps = 8;
    const double decade = std::pow(10.0, std::floor(std::log10(highest / max_steps)));
    double step = 10 * decade;
    for (const double multiple : {5, 2, 1}) {
      if (highest / (multiple * decade) <= max_steps) step = multiple * decade;
    }
    step = std::max(step, min_step);
    const auto steps = static_cast<int>(std::ceil(highest / step));
    for (int tick = 0; tick <= steps; ++tick) ticks_.push_back({tick * step});
    high_ = steps * step;
  }

  bool logarithmic_;
  double low_ = 0;  // exponents of ten, on a logarithmic axis
  double high_ = 1;
  std::vector<Tick> ticks_;
};

std::vector<double> coordinates(const Plot& plot, std::size_t dimension) {
  std::vector<double> values;
  for (const Series& series : plot.series) {
    for (const auto& point : series.points) values.push_back(point[dimension]);
  }
  return values;
}

std::string draw_axes(const Plot& plot, const Scale& horizontal, const Scale& vertical) {
  std::string svg;
  const auto shade = [](const Tick& tick) { return tick.labelled ? "#ccc" : "#eee"; };
  for (const Tick& tick : horizontal.ticks()) {
    const double x = area_width * horizontal.fraction(tick.value);
    svg += fmt::format("<path d='M{:.1f} 0V{}' stroke='{}'/>\n", x, area_height, shade(tick));
    if (!tick.labelled) continue;
    svg += fmt::format("<text x='{:.1f}' y='{}' text-anchor='middle'>{:g}{}</text>\n", x, area_height + 18, tick.value,
                       escape_markup(plot.x.unit));
  }
  for (const Tick& tick : vertical.ticks()) {
    const double y = area_height * (1 - vertical.fraction(tick.value));
    svg += fmt::format("<path d='M0 {:.1f}H{}' stroke='{}'/>\n", y, area_width, shade(tick));
    if (!tick.labelled) continue;
    svg += fmt::format("<text x='-8' y='{:.1f}' dy='4' text-anchor='end'>{:g}{}</text>\n", y, tick.value,
                       escape_markup(plot.y.unit));
  }
  return svg + fmt::format(
                   "<text y='-18' font-weight='bold'>{}</text>\n<text x='{}' y='{}' text-anchor='middle'>{}</text>\n"
                   "<text transform='translate(-56 {}) rotate(-90)' text-anchor='middle'>{}</text>\n",
                   escape_markup(plot.title), area_width / 2, area_height + 42, escape_markup(plot.x.title),
                   area_height / 2, escape_markup(plot.y.title));
}

std::string draw_plot(const Plot& plot) {
  const Scale horizontal(plot.x, coordinates(plot, 0));
  const Scale vertical(plot.y, coordinates(plot, 1));
  std::string svg = draw_axes(plot, horizontal, vertical);
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const std::string& dashes = plot.series[i].dashes;
    const std::string stroke = fmt::format("fill='none' stroke='{}' stroke-width='2' stroke-dasharray='{}'",
                                           colours.at(i), dashes.empty() ? "none" : dashes);
    svg += fmt::format("<g class='curve' fill='{}'>", colours.at(i));
    if (plot.has_legend) {
      svg += fmt::format("<path d='M{0} {1}h28' {2}/><text x='{0}' y='{1}' dx='34' dy='4' fill='black'>{3}</text>\n",
                         area_width + 20, 22 * i + 6, stroke, escape_markup(plot.series[i].label));
    }
    std::string line;
    for (const auto& [position, value] : plot.series[i].points) {
      if (!can_show(plot.x, position) || !can_show(plot.y, value)) continue;
      const double x = area_width * horizontal.fraction(position);
      const double y = area_height * (1 - vertical.fraction(value));
      line += fmt::format("{:.1f},{:.1f} ", x, y);
      svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3.5'><title>{:.5g}</title></circle>\n", x, y, value);
    }
    svg += fmt::format("<polyline points='{}' {}/></g>\n", line, stroke);
  }
  return svg;
}

// With its margin, and room for its legend and its title.
double width_of(const Plot& plot) {
  const auto text_width = [](const std::string& text) { return letter_width * static_cast<double>(text.size()); };
  double width = std::max(area_width + 20, text_width(plot.title));
  for (const Series& series : plot.series) {
    if (plot.has_legend) width = std::max(width, area_width + 64 + text_width(series.label));
  }
  return left_margin + width;
}

}  // namespace

std::string draw_plots(std::span<const Plot> plots) {
  std::string body;
  double width = 0;
  for (const Plot& plot : plots) {
    body += fmt::format("<g transform='translate({} {})'>\n{}</g>\n", width + left_margin, top_margin, draw_plot(plot));
    width += width_of(plot);
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='13'>\n<rect width='{0}' height='{1}' fill='white'/>\n{2}</svg>\n",
      width, top_margin + area_height + bottom_margin, body);
}

}  // namespace warpath::report
