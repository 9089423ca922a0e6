// A render's error against a reference, as it falls with time and samples.
#pragma once

#include <filesystem>
#include <span>

#include <warpath/image.h>

namespace warpath {

struct ConvergencePoint {
  double seconds;
  double samples_per_pixel;
  double rmse;
  double relmse;  // mean of (t - r)^2 / (r^2 + 0.01)
};

// Time and samples come from the image's provenance. Throws if the sizes differ.
ConvergencePoint measure_convergence(const Image& image, const Image& reference);

// The columns are seconds, samples_per_pixel, rmse and relmse.
void write_convergence_csv(std::span<const ConvergencePoint> points, const std::filesystem::path& file);

// The rows before the first that does not hold four finite numbers.
std::vector<ConvergencePoint> read_convergence_csv(const std::filesystem::path& file);

// One SVG with two log-log plots: error against time, and against samples.
void write_convergence_plot(std::span<const ConvergencePoint> points, const std::filesystem::path& file);

}  // namespace warpath
