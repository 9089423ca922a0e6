#include "host/compare/noise.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "host/image/job_ranges.h"

namespace warpath {
namespace {

constexpr std::size_t block_side = 8;

float finite_or_zero(float value) { return std::isfinite(value) ? value : 0; }

bool has_variance(const NamedImage& file) { return file.image.find(variance_names[0]) != nullptr; }

// Returns why the file's variance layer cannot be used, or an empty string if it can.
std::string check_variance_layer(const NamedImage& file) {
  const Image& image = file.image;
  if (image.provenance) {
    // In job order, the sample count of a pixel changes only where a range begins or ends.
    const std::vector<JobRange>& jobs = image.provenance->jobs;
    const auto lacks_half = [&](std::uint64_t job) {
      return std::ranges::min(count_halves(jobs, count_pixels(image), job % count_pixels(image))) == 0;
    };
    const auto ends_lack = [&](const JobRange& range) { return lacks_half(range.begin) || lacks_half(range.end); };
    if (lacks_half(0) || std::ranges::any_of(jobs, ends_lack)) {
      return fmt::format("{} has too few samples for its noise to be known; render at least 2 a pixel", file.name);
    }
  }
  for (const char* name : variance_names) {
    const auto is_bad = [](float value) { return !(value >= 0 && std::isfinite(value)); };
    if (std::ranges::count_if(plane_of(image, name), is_bad) == 0) continue;
    return fmt::format("{} has a negative or non-finite value in {}; render it again", file.name, name);
  }
  return {};
}

void add_variance(const Image& image, double weight, OwnedPlanes& total) {
  for_each_index(3, [&](std::size_t channel) {
    const Plane variance = plane_of(image, variance_names[channel]);
    total[channel].resize(variance.size());
    for (std::size_t at = 0; at < variance.size(); ++at)
      total[channel][at] += static_cast<float>(weight) * variance[at];
  });
}

// Calls `visit` with the first pixel of each whole block.
template <typename Visit>
void for_each_block(const ImagePair& pair, const Visit& visit) {
  for (std::size_t y = 0; y + block_side <= pair.height; y += block_side) {
    for (std::size_t x = 0; x + block_side <= pair.width; x += block_side) visit(y * pair.width + x);
  }
}

std::size_t pixel_in_block(const ImagePair& pair, std::size_t first, std::size_t at) {
  return first + at / block_side * pair.width + at % block_side;
}

// Adds the variance of the references' mean, estimated from their differences. A wide pixel filter correlates
// neighbours, so the estimate is scaled by how much more a block's sum varies than independent pixels would.
void add_variance_across_references(const ImagePair& pair, std::span<const NamedImage> references, OwnedPlanes& total) {
  for_each_index(3, [&](std::size_t channel) {
    std::vector<float> spread(pair.pixels());
    std::vector<float> residual(pair.pixels());
    double ratios = 0;
    double blocks = 0;
    for (std::size_t file = 0; file < references.size(); ++file) {
      const Plane values = colour_of(references[file].image)[channel];
      const auto weight = static_cast<float>(pair.weights[file] / static_cast<double>(references.size() - 1));
      for (std::size_t at = 0; at < values.size(); ++at) {
        residual[at] = finite_or_zero(values[at] - pair.reference[channel][at]);
        spread[at] += weight * residual[at] * residual[at];
      }
      for_each_block(pair, [&](std::size_t first) {
        double sum = 0;
        double squares = 0;
        for (std::size_t at = 0; at < block_side * block_side; ++at) {
          const double value = residual[pixel_in_block(pair, first, at)];
          sum += value;
          squares += value * value;
        }
        if (squares == 0) return;
        ratios += sum * sum / squares;
        ++blocks;
      });
    }
    const auto correlation = static_cast<float>(ratios > blocks ? ratios / blocks : 1);
    total[channel].resize(spread.size());
    for (std::size_t at = 0; at < spread.size(); ++at) total[channel][at] += correlation * spread[at];
  });
}

// Estimates the variance from mixed second differences of the difference image, which ignore a smooth bias and a
// straight edge. The same statistic over the quadrants of blocks measures the correlation between neighbours.
std::vector<float> estimate_from_difference(const ImagePair& pair, std::size_t channel) {
  const auto difference = [&](std::size_t at) {
    return finite_or_zero(pair.test[channel][at] - pair.reference[channel][at]);
  };
  std::vector<float> variance(pair.pixels());
  for (std::size_t y = 0; y < pair.height; ++y) {
    for (std::size_t x = 0; x < pair.width; ++x) {
      const std::size_t upper =
          std::min<std::size_t>(y, pair.height - 2) * pair.width + std::min<std::size_t>(x, pair.width - 2);
      const std::size_t lower = upper + pair.width;
      const float contrast = difference(upper) - difference(upper + 1) - difference(lower) + difference(lower + 1);
      variance[y * pair.width + x] = contrast * contrast / 4;
    }
  }
  std::vector<double> ratios;
  for_each_block(pair, [&](std::size_t first) {
    double contrast = 0;
    double expected = 0;
    for (std::size_t at = 0; at < block_side * block_side; ++at) {
      const bool diagonal = (at % block_side < block_side / 2) == (at / block_side < block_side / 2);
      contrast += (diagonal ? 1.0 : -1.0) * difference(pixel_in_block(pair, first, at));
      expected += variance[pixel_in_block(pair, first, at)];
    }
    if (expected > 0 && std::isfinite(expected)) ratios.push_back(contrast * contrast / expected);
  });
  constexpr double chi_square_median = 0.455;
  constexpr double margin = 2;  // for correlation across the quarters' borders, and for the median's own noise
  std::ranges::sort(ratios);
  const double correlation = ratios.empty() ? 1 : std::max(1.0, ratios[ratios.size() / 2] / chi_square_median);
  for (float& value : variance) value *= static_cast<float>(margin * correlation);
  return variance;
}

// Samples of one seed are stratified against each other, which at most doubles the variance of their difference.
double stratification_factor(const Image& test, std::span<const NamedImage> references) {
  const auto same_seed = [&](const NamedImage& file) {
    return test.provenance && file.image.provenance && test.provenance->seed == file.image.provenance->seed;
  };
  return std::ranges::any_of(references, same_seed) ? 2 : 1;
}

void add_own_variances(const ImagePair& pair, std::span<const NamedImage> references, double scale,
                       OwnedPlanes& total) {
  for (std::size_t file = 0; file < references.size(); ++file) {
    add_variance(references[file].image, scale * pair.weights[file] * pair.weights[file], total);
  }
}

OwnedPlanes predict_variance(const ImagePair& pair, const Image& test, std::span<const NamedImage> references,
                             bool reference_converged) {
  const double ratio = samples_per_pixel(references[0].image) / pair.weights[0] / samples_per_pixel(test);
  OwnedPlanes predicted;
  if (!std::isnormal(ratio)) return predicted;
  if (ratio > 1) add_own_variances(pair, references, reference_converged ? ratio : 1 + ratio, predicted);
  if (ratio < 1 && !reference_converged) add_variance(test, 1 + 1 / ratio, predicted);
  return predicted;
}

}  // namespace

bool is_half_precision(const Image& image) {
  const auto fits = [](float value) { return (std::bit_cast<std::uint32_t>(value) & 0x1FFFU) == 0; };
  // A render of flat colours may fit by chance. Its variance layer tells it from a converted copy with the same header.
  const bool as_rendered = image.provenance && image.find(variance_names[0]);
  return !as_rendered &&
         std::ranges::all_of(colour_of(image), [&](Plane plane) { return std::ranges::all_of(plane, fits); });
}

bool has_usable_variance(const NamedImage& file) { return has_variance(file) && check_variance_layer(file).empty(); }

std::variant<Noise, std::string> find_noise(const ImagePair& pair, const NamedImage& test,
                                            std::span<const NamedImage> references, bool reference_converged,
                                            std::vector<std::string>& warnings) {
  Noise noise;
  const double scale = stratification_factor(test.image, references);
  const auto fault_of = [](const NamedImage& file) {
    if (has_variance(file)) return check_variance_layer(file);
    return fmt::format(
        "{} has no variance layer, so its noise is not known; give several references of independent "
        "seeds, or `CompareOptions::reference_converged`, or `CompareOptions::tolerances`",
        file.name);
  };
  const bool own_layers = std::ranges::all_of(references, has_usable_variance);
  if (!own_layers && !reference_converged && references.size() == 1) return fault_of(references[0]);

  if (has_variance(test)) {
    if (std::string fault = check_variance_layer(test); !fault.empty()) return fault;
    add_variance(test.image, scale, noise.variance);
    if (own_layers) noise.predicted = predict_variance(pair, test.image, references, reference_converged);
    if (reference_converged) {
      noise.one_sided = noise.predicted[0].empty();
    } else if (own_layers) {
      add_own_variances(pair, references, scale, noise.variance);
    } else {
      add_variance_across_references(pair, references, noise.variance);
    }
  } else {
    if (std::min(pair.width, pair.height) < block_side) {
      return fmt::format(
          "{} has no variance layer, and is too small for its noise to be estimated; make it the "
          "reference, or give `CompareOptions::tolerances`",
          test.name);
    }
    warnings.push_back(
        fmt::format("{} has no variance layer, so its noise was estimated from the difference; faults "
                    "as fine as noise will not be seen",
                    test.name));
    for_each_index(3, [&](std::size_t channel) { noise.variance[channel] = estimate_from_difference(pair, channel); });
    noise.measured = false;
  }
  noise.min_samples = samples_per_pixel(test.image);
  for (const NamedImage& file : references) {
    const double samples = samples_per_pixel(file.image);
    if (samples > 0 && (samples < noise.min_samples || noise.min_samples == 0)) noise.min_samples = samples;
  }
  const bool half =
      is_half_precision(test.image) || std::ranges::any_of(references, is_half_precision, &NamedImage::image);
  noise.rounding = half ? 0x1p-10 : 1e-5;
  return noise;
}

}  // namespace warpath
