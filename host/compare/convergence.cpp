#include <limits>

#include <fmt/format.h>

#include <warpath/convergence.h>

#include "host/compare/convergence_csv.h"
#include "host/compare/pair.h"
#include "host/system/files.h"

namespace warpath {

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
  return parse_convergence_csv(read_file(file)).points;
}

}  // namespace warpath
