// The report as one HTML page, with no script and nothing to fetch.
#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "host/report/markup.h"
#include "host/report/sweep/findings.h"

namespace warpath {
namespace tune {
namespace {

using report::escape_markup;

constexpr std::string_view style = R"css(
body { margin: 24px; font: 15px/1.5 system-ui, sans-serif; background: white; color: #1b1c1f; }
h1 { font-size: 24px; overflow-wrap: anywhere; } h2 { font-size: 18px; margin-top: 32px; }
svg { max-width: 100%; height: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 2px 8px; text-align: right; white-space: nowrap; }
#heat td { padding: 8px 14px; border: 1px solid white; } #heat .top { font-weight: bold; text-decoration: underline; }
#points { font-size: 13px; } #points tr:nth-child(even) { background: #f2f3f5; }
#points th { position: sticky; top: 0; background: white; } #points td:last-child { text-align: left; }
code { user-select: all; white-space: pre; }
)css";

std::string list_items(const std::vector<std::string>& lines) {
  std::string html;
  for (const std::string& line : lines) html += fmt::format("<li>{}</li>\n", escape_markup(line));
  return html;
}

// The square root gives most of the colour range to the points within a few percent of the fastest.
std::string heat_cell(const SweepPoint* point, const SweepPoint* top) {
  if (point == nullptr) return "<td>-";
  const double heat = 1 - std::sqrt(std::min(1.0, 2 * shortfall(*point, *top)));
  return fmt::format("<td{} style='background: hsl(205 80% {:.0f}%); color: {}' title='{}'>{}",
                     tied(*point, *top) ? " class='top'" : "", 96 - 68 * heat, heat > 0.7 ? "white" : "black",
                     options_of(point->settings), rate_text(point->msamples_per_s));
}

std::string draw_heat_map(const Sweep& sweep) {
  const HeatMap& map = sweep.heat_map;
  std::set<int> columns, rows;
  std::map<std::pair<int, int>, const SweepPoint*> cells;
  const SweepPoint* top = nullptr;
  for (const HeatMap::Cell& cell : map.cells) {
    columns.insert(cell.column);
    rows.insert(cell.row);
    const SweepPoint& point = sweep.points[cell.point];
    for (const SweepPoint** holder : {&cells[{cell.row, cell.column}], &top}) {
      if (point.measured() && (*holder == nullptr || shortfall(point, **holder) < 0)) *holder = &point;
    }
  }
  if (top == nullptr) return {};
  std::string html = fmt::format(
      "<h2>Msamples/s by {0}{1}</h2>\n<p>Darker is faster. Underlined cells tie with the fastest of them.</p>\n"
      "<table id='heat'><tr><th>{0}",
      name_of(map.across), map.down ? " and " + name_of(*map.down) : "");
  for (const int column : columns) html += "<th>" + spell(map.across, column);
  for (const int row : rows) {
    html += "\n<tr><th>" + (map.down ? name_of(*map.down) + " " + spell(*map.down, row) : "");
    for (const int column : columns) html += heat_cell(cells[{row, column}], top);
  }
  return html + "</table>\n";
}

std::string draw_table(const Sweep& sweep) {
  const Table table = tabulate(sweep);
  std::string html = fmt::format("<table id='points'><tr><th>{}<th>\n", fmt::join(table.heads, "<th>"));
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    html += fmt::format("<tr><td>{}<td><details><summary>command</summary><code>{}</code></details>\n",
                        fmt::join(table.rows[row], "<td>"), escape_markup(command_of(sweep, *table.points[row])));
  }
  return html + "</table>\n";
}

}  // namespace
}  // namespace tune

std::string sweep_html(const Sweep& sweep) {
  using namespace tune;
  const std::string body = fmt::format(
      "<h1>Sweep of {0}</h1>\n<ul id='findings'>\n{1}</ul>\n<h2>Throughput against {2}</h2>\n{3}{4}"
      "<h2>Points</h2>\n{5}<ul id='refusals'>\n{6}</ul>\n",
      escape_markup(sweep.scene), list_items(findings_of(sweep)), sweep.machine.is_gpu ? "occupancy" : "threads",
      sweep_svg(sweep), draw_heat_map(sweep), draw_table(sweep), list_items(refusals_of(sweep)));
  return report::html_page("Sweep of " + sweep.scene, style, body);
}

}  // namespace warpath
