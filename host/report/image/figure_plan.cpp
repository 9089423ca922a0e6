// Choosing a figure's labels, exposure and insets, and measuring those.
#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include <warpath/error.h>
#include <warpath/layers.h>

#include "host/compare/pair.h"
#include "host/image/display/exposure.h"
#include "host/image/display/png.h"
#include "host/image/window.h"
#include "host/report/image/figure_parts.h"
#include "host/report/markup.h"

namespace warpath {
namespace {

constexpr std::size_t automatic_insets = 2;
constexpr std::uint32_t insets_a_side = 6;
constexpr std::uint32_t min_inset_side = 8;

Image image_of(const ColourPlanes& planes, const ImagePair& pair) {
  Image image{.width = pair.width, .height = pair.height};
  for (std::size_t at = 0; at < planes.size(); ++at)
    image.channels.push_back({colour_names[at], {planes[at].begin(), planes[at].end()}});
  return image;
}

void require_compared(const ComparisonSet& set) {
  if (set.tests.empty() || set.comparisons.size() != set.tests.size())
    throw Error("the set lacks its tests or their comparisons; make it with compare_all");
}

Image mean_reference(const ComparisonSet& set) {
  const ImagePair pair(set.tests.front(), set.references);
  return image_of(pair.reference, pair);
}

std::vector<std::string> choose_labels(const ComparisonSet& set, std::vector<std::string> labels) {
  if (labels.empty()) {
    for (const NamedImage& test : set.tests) labels.push_back(test.name);
    labels = report::short_names(labels);
  }
  if (labels.size() == set.tests.size()) labels.emplace_back("Reference");
  if (labels.size() == set.tests.size() + 1) return labels;
  throw Error(fmt::format("`FigureOptions::labels`: give {}, for the tests, or {} to name the reference too, not {}",
                          set.tests.size(), set.tests.size() + 1, labels.size()));
}

// A summed-area table of how far the tests' bytes are from the reference's. It has one more row and column.
std::vector<std::uint64_t> sum_differences(std::span<const Picture> pictures) {
  const Picture& reference = pictures.back();
  const std::size_t stride = reference.width + 1;
  std::vector<std::uint64_t> sums(stride * (reference.height + 1));
  for (std::size_t y = 0; y < reference.height; ++y) {
    std::uint64_t row = 0;
    for (std::size_t x = 0; x < reference.width; ++x) {
      for (std::size_t at = 3 * (y * reference.width + x), end = at + 3; at < end; ++at) {
        for (const Picture& picture : pictures) row += std::abs(picture.texels[at] - reference.texels[at]);
      }
      sums[(y + 1) * stride + x + 1] = sums[y * stride + x + 1] + row;
    }
  }
  return sums;
}

// The squares with the largest differences, a side or more apart. They lie in the frame, though the image may not.
std::vector<Crop> choose_insets(const Image& image, std::span<const Picture> pictures) {
  const std::vector<std::uint64_t> sums = sum_differences(pictures);
  const auto sum_to = [&](std::int64_t x, std::int64_t y) {
    return sums[(y - image.top) * (image.width + 1) + x - image.left];
  };
  const std::uint32_t shorter = std::min(image.width, image.height);
  const std::uint32_t side = std::min(std::max(shorter / insets_a_side, min_inset_side), shorter);
  std::vector<Crop> insets;
  while (insets.size() < automatic_insets) {
    std::optional<std::pair<std::uint64_t, Crop>> best;
    for (std::int64_t y = std::max(image.top, 0); y + side <= std::int64_t{image.top} + image.height; ++y) {
      for (std::int64_t x = std::max(image.left, 0); x + side <= std::int64_t{image.left} + image.width; ++x) {
        const std::uint64_t sum = sum_to(x + side, y + side) + sum_to(x, y) - sum_to(x + side, y) - sum_to(x, y + side);
        const auto is_near = [&](const Crop& other) {
          return std::max(std::abs(x - other.left), std::abs(y - other.top)) < std::int64_t{2} * side;
        };
        if ((best && sum <= best->first) || std::ranges::any_of(insets, is_near)) continue;
        best = {sum, {static_cast<std::uint32_t>(x), static_cast<std::uint32_t>(y), side, side}};
      }
    }
    if (!best) break;
    insets.push_back(best->second);
  }
  return insets;
}

void require_inside(const ComparisonSet& set, const Crop& window) {
  if (holds(set.tests.front().image, window)) return;
  throw Error(fmt::format(
      "`FigureOptions::insets` {}: the pixels compared are {}; give a window within those, and not an empty one",
      describe_window(window), describe_window(set.tests.front().image)));
}

Inset measure_inset(const ComparisonSet& set, const Crop& window, ErrorMetric metric) {
  require_inside(set, window);
  std::vector<NamedImage> references;
  references.reserve(set.references.size());
  for (const auto& [name, image] : set.references) references.push_back({name, crop_image(image, window)});
  Inset inset{window};
  for (const auto& [name, image] : set.tests) {
    const CompareOptions options{.flip = metric == ErrorMetric::flip};
    inset.metrics.push_back(compare({name, crop_image(image, window)}, references, options).metrics);
  }
  return inset;
}

// NaN if it was not measured, or would leave out values that are not finite.
double value_of(const Metrics& metrics, ErrorMetric metric) {
  const double missing = std::nan("");
  const std::array values{metrics.relmse, metrics.rmse, metrics.mae, metrics.psnr, metrics.flip.value_or(missing)};
  return metrics.non_finite > 0 ? missing : values.at(static_cast<std::size_t>(metric));
}

std::string text_of(double value, ErrorMetric metric) {
  if (std::isnan(value)) return "n/a";
  if (metric == ErrorMetric::psnr) return std::isinf(value) ? "\u221E dB" : fmt::format("{:.2f} dB", value);
  if (value == 0) return "0";
  if (value < 1e-5 || value >= 1e5) return fmt::format("{:.2e}", value);
  return fmt::format("{:.{}f}", value, std::max(0, 2 - static_cast<int>(std::floor(std::log10(value)))));
}

}  // namespace

Figure plan_figure(const ComparisonSet& set, const FigureOptions& options) {
  require_compared(set);
  Figure figure{.labels = choose_labels(set, options.labels), .display = options.display, .metric = options.metric};
  if (!figure.display.exposure) figure.display.exposure = choose_exposure(mean_reference(set));
  std::vector<Crop> windows = options.insets;
  if (windows.empty()) windows = choose_insets(set.tests.front().image, report::pictures_of(set, figure));
  for (const Crop& window : windows) figure.insets.push_back(measure_inset(set, window, options.metric));
  return figure;
}

namespace report {

std::vector<std::string> short_names(std::span<const std::string> files) {
  std::vector<std::string> names;
  for (const std::filesystem::path file : files) {
    const std::filesystem::path stem = file.stem();
    names.push_back(stem.extension() == ".convergence" ? stem.stem() : stem);
  }
  if (std::set(names.begin(), names.end()).size() == names.size()) return names;
  return {files.begin(), files.end()};
}

std::vector<Picture> pictures_of(const ComparisonSet& set, const Figure& figure) {
  require_compared(set);
  const auto fits = [&](const Inset& inset) { return inset.metrics.size() == set.tests.size(); };
  if (figure.labels.size() != set.tests.size() + 1 || !figure.display.exposure ||
      !std::ranges::all_of(figure.insets, fits))
    throw Error("the figure is not of these tests; make it with plan_figure");
  for (const Inset& inset : figure.insets) require_inside(set, inset.window);
  std::vector<Picture> pictures;
  for (const NamedImage& test : set.tests) {
    const ImagePair pair(test.image, set.tests.front().image);
    pictures.push_back(picture_of(image_of(pair.test, pair), figure.display));
  }
  pictures.push_back(picture_of(mean_reference(set), figure.display));
  return pictures;
}

std::string embed_png(const Picture& picture) {
  return "data:image/png;base64," + to_base64(encode_png(picture.texels, picture.width, picture.height));
}

std::string title_of(ErrorMetric metric) {
  constexpr std::array titles{"relMSE", "RMSE", "MAE", "PSNR", "HDR-FLIP"};
  return titles.at(static_cast<std::size_t>(metric));
}

std::vector<Score> scores_of(std::span<const Metrics> tests, ErrorMetric metric) {
  double best = std::nan("");
  for (const Metrics& test : tests) {
    const double value = value_of(test, metric);
    best = metric == ErrorMetric::psnr ? std::fmax(best, value) : std::fmin(best, value);
  }
  std::vector<Score> scores;
  for (const Metrics& test : tests) {
    const double value = value_of(test, metric);
    scores.push_back({text_of(value, metric), tests.size() > 1 && value == best});
  }
  return scores;
}

std::vector<Metrics> whole_image_metrics(const ComparisonSet& set) {
  std::vector<Metrics> metrics;
  metrics.reserve(set.comparisons.size());
  for (const Comparison& comparison : set.comparisons) metrics.push_back(comparison.metrics);
  return metrics;
}

}  // namespace report
}  // namespace warpath
