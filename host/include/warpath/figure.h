// Several tests against one reference, and the figures that a paper makes of them. See docs/figures.md.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <warpath/compare.h>
#include <warpath/convergence.h>
#include <warpath/settings.h>

namespace warpath {

// The images are as they were compared: of one size and one window.
struct ComparisonSet {
  std::vector<NamedImage> tests;
  std::vector<NamedImage> references;
  std::vector<Comparison> comparisons;  // one for each test
  std::vector<std::string> warnings;    // about the references
};

// The tests must have frames of one size. A reference's frame may be a whole multiple of it, and is then box-averaged,
// with its variance. All are cropped to `window`, in the tests' frame; without one, to the window that the tests hold.
// Several references are renders of independent seeds, as for compare().
ComparisonSet compare_all(std::vector<NamedImage> tests, std::vector<NamedImage> references,
                          const CompareOptions& options = {}, const std::optional<Crop>& window = {});

enum class ErrorMetric { relmse, rmse, mae, psnr, flip };

struct FigureOptions {
  // One for each test, and perhaps one more for the reference. Without any, the tests' names are shortened.
  std::vector<std::string> labels;

  // In the tests' frame. Without any, the two squares are taken in which the tests look least like the reference.
  std::vector<Crop> insets;

  Display display;  // for all the images; an absent exposure is chosen from the reference
  ErrorMetric metric = ErrorMetric::relmse;
};

struct Inset {
  Crop window;
  std::vector<Metrics> metrics;  // of each test, in this window alone; with HDR-FLIP only if that is the metric
};

// What a figure shows, with nothing left open.
struct Figure {
  std::vector<std::string> labels;  // of the tests, and then of the reference
  std::vector<Inset> insets;
  Display display;
  ErrorMetric metric = ErrorMetric::relmse;
};

Figure plan_figure(const ComparisonSet& set, const FigureOptions& options = {});

// The reference with its insets marked, and a grid of those: a column for each image, with the errors underneath.
// Neither file needs any other. `figure` must have been planned for `set`.
void write_figure_svg(const ComparisonSet& set, const Figure& figure, const std::filesystem::path& file);

// The same figure, with every metric and verdict, and a viewer that flips between the images and their heat maps.
void write_figure_page(const ComparisonSet& set, const Figure& figure, const std::filesystem::path& file);

struct ConvergenceRun {
  std::string label;
  std::vector<ConvergencePoint> points;
};

// Reads files that write_convergence_csv() wrote, and throws for any other. `labels` is empty, or has one for each.
std::vector<ConvergenceRun> read_convergence_runs(std::span<const std::string> files,
                                                  std::span<const std::string> labels = {});

// One SVG with two log-log plots, against time and against samples, of up to 8 runs. The metric is relmse or rmse.
void plot_convergence_runs(std::span<const ConvergenceRun> runs, const std::filesystem::path& file,
                           ErrorMetric metric = ErrorMetric::relmse);

}  // namespace warpath
