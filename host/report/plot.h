// Line plots as SVG.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

namespace warpath::report {

// As many as there are distinct colours.
inline constexpr std::size_t max_series = 8;

// A linear axis runs from zero in round steps. A logarithmic one covers whole decades.
struct PlotAxis {
  std::string title;
  bool logarithmic = false;
  std::string unit;     // follows each tick's number
  double min_step = 0;  // between the ticks of a linear axis
};

struct Series {
  std::string label;
  std::vector<std::array<double, 2>> points;  // x and y; those that an axis cannot show are left out
  std::string dashes;                         // as SVG's stroke-dasharray; empty for a solid line
};

struct Plot {
  std::string title;
  PlotAxis x;
  PlotAxis y;
  std::vector<Series> series;
  bool has_legend = true;
};

// One SVG document with the plots side by side, each with any legend on its right. All text is escaped.
std::string draw_plots(std::span<const Plot> plots);

}  // namespace warpath::report
