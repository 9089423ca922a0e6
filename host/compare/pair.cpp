#include "host/compare/pair.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <warpath/error.h>

namespace warpath {
namespace {

void require_same_size(const Image& a, const Image& b, std::string_view a_name, std::string_view b_name) {
  if (a.width == b.width && a.height == b.height) return;
  throw Error(fmt::format("{} is {}x{} and {} is {}x{}; render them at one size", a_name, a.width, a.height, b_name,
                          b.width, b.height));
}

struct RowSums {
  double squared = 0;
  double relative = 0;
  double absolute = 0;
  double test = 0;
  double reference = 0;
  std::uint64_t count = 0;
  Metrics extremes;
};

RowSums measure_row(const ImagePair& pair, std::uint32_t y) {
  RowSums sums;
  for (std::uint32_t x = 0; x < pair.width; ++x) {
    for (int channel = 0; channel < 3; ++channel) {
      const double test = pair.test[channel][std::size_t{y} * pair.width + x];
      const double reference = pair.reference[channel][std::size_t{y} * pair.width + x];
      const double error = std::abs(test - reference);
      if (!std::isfinite(error)) {
        if (test != reference && sums.extremes.non_finite++ == 0) sums.extremes.first_non_finite = {x, y, channel};
        continue;
      }
      sums.squared += error * error;
      sums.relative += error * error / (reference * reference + 0.01);
      sums.absolute += error;
      sums.test += test;
      sums.reference += reference;
      ++sums.count;
      if (error <= sums.extremes.max_abs) continue;
      sums.extremes.max_abs = error;
      sums.extremes.worst = {x, y, channel};
    }
  }
  return sums;
}

}  // namespace

ImagePair::ImagePair(const Image& test_image, const Image& reference_image)
    : width(test_image.width), height(test_image.height), test(colour_of(test_image)), weights{1} {
  require_same_size(test_image, reference_image, "the image", "its reference");
  reference = colour_of(reference_image);
}

ImagePair::ImagePair(const NamedImage& test_image, std::span<const NamedImage> references)
    : width(test_image.image.width), height(test_image.image.height), test(colour_of(test_image.image)) {
  if (references.empty()) throw Error(fmt::format("{}: there is no reference; give at least one", test_image.name));
  std::vector<ColourPlanes> files;
  for (const NamedImage& file : references) {
    require_same_size(test_image.image, file.image, test_image.name, file.name);
    files.push_back(colour_of(file.image));
    weights.push_back(samples_per_pixel(file.image));
  }
  if (std::ranges::min(weights) == 0) std::ranges::fill(weights, 1);
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  reference = files[0];
  if (files.size() == 1) return;

  for_each_index(3, [&](std::size_t channel) {
    average[channel].resize(pixels());
    for (std::size_t pixel = 0; pixel < pixels(); ++pixel) {
      double sum = 0;
      for (std::size_t file = 0; file < files.size(); ++file) sum += weights[file] * files[file][channel][pixel];
      average[channel][pixel] = static_cast<float>(sum);
    }
  });
  reference = view_of(average);
}

Metrics measure(const ImagePair& pair) {
  std::vector<RowSums> rows(pair.height);
  for_each_index(pair.height, [&](std::size_t y) { rows[y] = measure_row(pair, static_cast<std::uint32_t>(y)); });
  RowSums total;
  Metrics metrics;
  for (const RowSums& row : rows) {
    total.squared += row.squared;
    total.relative += row.relative;
    total.absolute += row.absolute;
    total.test += row.test;
    total.reference += row.reference;
    total.count += row.count;
    if (metrics.non_finite == 0) metrics.first_non_finite = row.extremes.first_non_finite;
    metrics.non_finite += row.extremes.non_finite;
    if (row.extremes.max_abs > metrics.max_abs) metrics.worst = row.extremes.worst;
    metrics.max_abs = std::max(metrics.max_abs, row.extremes.max_abs);
  }
  const auto count = static_cast<double>(std::max<std::uint64_t>(total.count, 1));
  metrics.rmse = std::sqrt(total.squared / count);
  metrics.relmse = total.relative / count;
  metrics.mae = total.absolute / count;
  metrics.psnr = -20 * std::log10(metrics.rmse);
  metrics.mean_ratio = total.test == total.reference ? 1 : total.test / total.reference;
  return metrics;
}

}  // namespace warpath
