#include <warpath/convergence.h>

#include "host/report/plot.h"
#include "host/system/files.h"

namespace warpath {

void write_convergence_plot(std::span<const ConvergencePoint> points, const std::filesystem::path& file) {
  const auto error_against = [&](double ConvergencePoint::* effort, const char* title) {
    report::Plot plot{.x = {title, true}, .y = {"Error", true}, .series = {{"RMSE"}, {"relMSE"}}};
    for (const ConvergencePoint& point : points) {
      plot.series[0].points.push_back({point.*effort, point.rmse});
      plot.series[1].points.push_back({point.*effort, point.relmse});
    }
    return plot;
  };
  const std::array plots{error_against(&ConvergencePoint::seconds, "Render time in seconds"),
                         error_against(&ConvergencePoint::samples_per_pixel, "Samples per pixel")};
  replace_file(file, report::draw_plots(plots));
}

}  // namespace warpath
