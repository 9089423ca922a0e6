#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include <fmt/format.h>

#include <warpath/convergence.h>

#include "host/compare/pair.h"
#include "host/system/files.h"

namespace warpath {
namespace {

constexpr double plot_width = 380;
constexpr double plot_height = 300;

using Field = double ConvergencePoint::*;

struct Curve {
  const char* name;
  Field field;
  const char* colour;
};

constexpr std::array<Curve, 2> curves = {
    {{"RMSE", &ConvergencePoint::rmse, "#1f66b5"}, {"relMSE", &ConvergencePoint::relmse, "#d2600f"}}};

bool has_logarithm(double value) { return value > 0 && std::isfinite(value); }

// Whole decades that hold all the values.
struct LogAxis {
  int low = 0;
  int high = 1;

  LogAxis(std::span<const ConvergencePoint> points, std::initializer_list<Field> fields) {
    std::vector<double> decades;
    for (const ConvergencePoint& point : points) {
      for (const Field field : fields) {
        if (has_logarithm(point.*field)) decades.push_back(std::log10(point.*field));
      }
    }
    if (decades.empty()) return;
    low = static_cast<int>(std::floor(std::ranges::min(decades)));
    high = std::max(low + 1, static_cast<int>(std::ceil(std::ranges::max(decades))));
  }

  double share(double value) const { return (std::log10(value) - low) / (high - low); }
};

std::string draw_grid(const LogAxis& axis, bool vertical) {
  std::string svg;
  const int decades = axis.high - axis.low;
  for (int decade = axis.low; decade <= axis.high; decade += 1 + decades / 12) {
    for (int multiple = 1; multiple < (decade < axis.high && decades < 8 ? 10 : 2); ++multiple) {
      const double value = multiple * std::pow(10.0, decade);
      const double x = vertical ? 0 : plot_width * axis.share(value);
      const double y = plot_height * (vertical ? 1 - axis.share(value) : 1);
      svg += fmt::format("<path d='M{:.1f} {:.1f}{}{}' stroke='{}'/>\n", x, y, vertical ? 'H' : 'V',
                         vertical ? plot_width : 0, multiple == 1 ? "#bbb" : "#eee");
      if (multiple > 1) continue;
      svg += fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{:g}</text>\n", vertical ? -8 : x,
                         y + (vertical ? 4 : 18), vertical ? "end" : "middle", value);
    }
  }
  return svg;
}

std::string draw_plot(std::span<const ConvergencePoint> points, Field effort, const char* title, int left) {
  const LogAxis across(points, {effort});
  const LogAxis up(points, {curves[0].field, curves[1].field});
  std::string svg =
      fmt::format("<g transform='translate({} 40)'>\n", left) + draw_grid(across, false) + draw_grid(up, true);
  svg += fmt::format("<text x='{}' y='{}' text-anchor='middle'>{}</text>\n", plot_width / 2, plot_height + 42, title);
  for (int legend = 0; const Curve& curve : curves) {
    std::string line;
    svg += fmt::format("<g fill='{}'><text x='{}' y='-12' font-weight='bold'>{}</text>\n", curve.colour, 70 * legend++,
                       curve.name);
    for (const ConvergencePoint& point : points) {
      if (!has_logarithm(point.*effort) || !has_logarithm(point.*curve.field)) continue;
      const double x = plot_width * across.share(point.*effort);
      const double y = plot_height * (1 - up.share(point.*curve.field));
      line += fmt::format("{:.1f},{:.1f} ", x, y);
      svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3'/>\n", x, y);
    }
    svg += fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/></g>\n", line, curve.colour);
  }
  return svg + "</g>\n";
}

}  // namespace

ConvergencePoint measure_convergence(const Image& image, const Image& reference) {
  Metrics metrics = measure(ImagePair(image, reference));
  if (metrics.non_finite > 0) metrics.rmse = metrics.relmse = std::numeric_limits<double>::quiet_NaN();
  return {image.provenance ? image.provenance->render_seconds : 0, samples_per_pixel(image), metrics.rmse,
          metrics.relmse};
}

void write_convergence_csv(std::span<const ConvergencePoint> points, const std::filesystem::path& file) {
  std::string text = "seconds,samples_per_pixel,rmse,relmse\n";
  for (const ConvergencePoint& point : points) {
    text += fmt::format("{},{},{},{}\n", point.seconds, point.samples_per_pixel, point.rmse, point.relmse);
  }
  replace_file(file, text);
}

std::vector<ConvergencePoint> read_convergence_csv(const std::filesystem::path& file) {
  std::string text = read_file(file);
  std::ranges::replace(text, ',', ' ');
  std::istringstream rows(text.substr(std::min(text.find('\n'), text.size())));
  std::vector<ConvergencePoint> points;
  for (ConvergencePoint row{}; rows >> row.seconds >> row.samples_per_pixel >> row.rmse >> row.relmse;)
    points.push_back(row);
  return points;
}

void write_convergence_plot(std::span<const ConvergencePoint> points, const std::filesystem::path& file) {
  replace_file(file,
               "<svg xmlns='http://www.w3.org/2000/svg' width='960' height='400' viewBox='0 0 960 400' "
               "font-family='sans-serif' font-size='13'>\n<rect width='960' height='400' fill='white'/>\n" +
                   draw_plot(points, &ConvergencePoint::seconds, "Seconds of rendering", 70) +
                   draw_plot(points, &ConvergencePoint::samples_per_pixel, "Samples a pixel", 545) + "</svg>\n");
}

}  // namespace warpath
