#include <array>

#include <fmt/format.h>

#include <warpath/convergence.h>
#include <warpath/error.h>
#include <warpath/figure.h>

#include "host/compare/convergence_csv.h"
#include "host/report/image/figure_parts.h"
#include "host/report/plot.h"
#include "host/system/files.h"

namespace warpath {
namespace {

constexpr const char* time_title = "Render time in seconds";
constexpr const char* samples_title = "Samples per pixel";

// They tell the runs apart in a print without colour.
constexpr std::array<const char*, report::max_series> dashes{"",    "8 4",  "2 3", "10 3 2 3",
                                                             "4 4", "14 4", "2 6", "10 3 2 3 2 3"};

// read_convergence_csv() stops at the first row that it cannot read, which here would shorten a curve unseen.
std::vector<ConvergencePoint> read_whole_run(const std::string& file) {
  ConvergenceTable table = parse_convergence_csv(read_file(file));
  if (!table.fault.empty()) throw Error(fmt::format("{}: {}", file, table.fault));
  return std::move(table.points);
}

}  // namespace

void write_convergence_plot(std::span<const ConvergencePoint> points, const std::filesystem::path& file) {
  const auto error_against = [&](double ConvergencePoint::* effort, const char* title) {
    report::Plot plot{.x = {title, true}, .y = {"Error", true}, .series = {{"RMSE"}, {"relMSE"}}};
    for (const ConvergencePoint& point : points) {
      plot.series[0].points.push_back({point.*effort, point.rmse});
      plot.series[1].points.push_back({point.*effort, point.relmse});
    }
    return plot;
  };
  const std::array plots{error_against(&ConvergencePoint::seconds, time_title),
                         error_against(&ConvergencePoint::samples_per_pixel, samples_title)};
  replace_file(file, report::draw_plots(plots));
}

std::vector<ConvergenceRun> read_convergence_runs(std::span<const std::string> files,
                                                  std::span<const std::string> labels) {
  if (!labels.empty() && labels.size() != files.size())
    throw Error(fmt::format("`FigureOptions::labels`: give {}, one for each run, not {}", files.size(), labels.size()));
  const std::vector<std::string> names = report::short_names(files);
  std::vector<ConvergenceRun> runs;
  runs.reserve(files.size());
  for (std::size_t at = 0; at < files.size(); ++at)
    runs.push_back({labels.empty() ? names[at] : labels[at], read_whole_run(files[at])});
  return runs;
}

void plot_convergence_runs(std::span<const ConvergenceRun> runs, const std::filesystem::path& file,
                           ErrorMetric metric) {
  if (runs.empty() || runs.size() > report::max_series)
    throw Error(fmt::format("there are {} runs; give a plot from 1 to {}", runs.size(), report::max_series));
  if (metric != ErrorMetric::relmse && metric != ErrorMetric::rmse)
    throw Error("`FigureOptions::metric`: a run records only relmse and rmse; give one of those");
  const auto error_against = [&](double ConvergencePoint::* effort, const char* title, bool has_legend) {
    report::Plot plot{.x = {title, true}, .y = {report::title_of(metric), true}, .has_legend = has_legend};
    for (const ConvergenceRun& run : runs) {
      report::Series series{.label = run.label, .dashes = dashes.at(plot.series.size())};
      for (const ConvergencePoint& point : run.points)
        series.points.push_back({point.*effort, metric == ErrorMetric::rmse ? point.rmse : point.relmse});
      plot.series.push_back(std::move(series));
    }
    return plot;
  };
  const std::array plots{error_against(&ConvergencePoint::seconds, time_title, false),
                         error_against(&ConvergencePoint::samples_per_pixel, samples_title, true)};
  replace_file(file, report::draw_plots(plots));
}

}  // namespace warpath
