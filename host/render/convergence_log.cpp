#include "host/render/convergence_log.h"

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/layers.h>

#include "host/render/frame_setup.h"
#include "host/system/files.h"

namespace warpath {

std::array<std::filesystem::path, 2> ConvergenceLog::files_beside(const std::filesystem::path& output) {
  return {std::filesystem::path(output).replace_extension("convergence.csv"),
          std::filesystem::path(output).replace_extension("convergence.svg")};
}

ConvergenceLog::ConvergenceLog(const std::string& reference, const std::filesystem::path& output,
                               const Settings& settings, const Plan& plan)
    : reference_(read_colour(reference)), csv_(files_beside(output)[0]), plot_(files_beside(output)[1]) {
  require_writable(csv_);
  require_writable(plot_);
  const Crop window = window_of(settings);
  if (reference_.width == settings.width && reference_.height == settings.height) {
    reference_.left = reference_.top = 0;
    reference_ = crop_image(reference_, window);
  }
  if (reference_.width != window.width || reference_.height != window.height) {
    throw Error(fmt::format(
        "`RenderRequest::reference` {}: it is {}x{} and the render {}x{}; give the same `Settings::width/height`",
        reference, reference_.width, reference_.height, settings.width, settings.height));
  }
  if (reference_.provenance && reference_.provenance->seed == settings.seed) {
    warning_ = fmt::format(
        "`RenderRequest::reference` {} has this render's seed, so the error will seem too low; give another "
        "`Settings::seed`",
        reference);
  }
  if (plan.resume != nullptr && exists(csv_)) points_ = read_convergence_csv(csv_);
  std::erase_if(points_, [&](const ConvergencePoint& point) {
    return point.samples_per_pixel > samples_per_pixel(*plan.resume);
  });
}

void ConvergenceLog::add(const Image& image) {
  const ConvergencePoint point = measure_convergence(image, reference_);
  if (points_.empty() || points_.back().samples_per_pixel != point.samples_per_pixel) points_.push_back(point);
  write_convergence_csv(points_, csv_);
  write_convergence_plot(points_, plot_);
}

}  // namespace warpath
